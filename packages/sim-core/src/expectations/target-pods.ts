// The pods that a target has now, and how many it should have.

import { isActive } from "../api/pod/state.ts";
import { isMirrorPod } from "../api/pod/traits.ts";
import { kindOfRef, type Ref, refOf } from "../api/ref.ts";
import { matchesSelector } from "../api/selector.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Workload } from "../api/shapes/workloads.ts";
import { isPod, isWorkload, traitsOf } from "../api/workload.ts";
import { hasKubelet } from "../controllers/nodes/liveness.ts";
import { desiredPods } from "../controllers/workloads.ts";
import type { Blocker } from "../engine/blocker.ts";
import type { Change } from "../engine/component.ts";
import { topWorkloads, workloadOf } from "../engine/ownership.ts";
import type { World } from "../engine/world.ts";
import { countOf, sumOf } from "../support/collections.ts";
import { lostPods } from "./lost-pods.ts";
import { owedReplacements } from "./replacements.ts";
import { covers, describeTarget, names, type Target } from "./target.ts";

export interface TargetPods {
  subject: string;
  /** Neither finished nor terminating. */
  pods: Pod[];
  wanted: number;
  /** Nothing by that name or with those labels is left, which is not the same as being scaled to zero. */
  isGone: boolean;
  /** Like a Job's, its pods are meant to end. */
  runsToCompletion: boolean;
}

export const runsToCompletion = (workload: Ref): boolean => traitsOf(workload)?.runsToCompletion === true;

export const keepsRunning = ({ spec }: Pod): boolean => spec.restartPolicy === "Always";

/** The API goes on showing a pod on its node when that is down. */
export const isOnLiveNode = (world: World, pod: Pod): boolean =>
  pod.spec.nodeName !== undefined &&
  (pod.status.phase === "Succeeded" || hasKubelet(world, refOf(pod), pod.spec.nodeName));

const isBuiltIn = (workload: Ref): boolean => traitsOf(workload) !== undefined;

/** Its owner is an operator's kind, so only its pods tell how many there should be. */
export const isCustomOwner = (workload: Ref): boolean => !isBuiltIn(workload) && kindOfRef(workload) !== "Pod";

function podsOfRef({ store }: World, ref: Ref): TargetPods {
  const object = store.get(ref);
  const pods = (object && isPod(object) ? [object] : store.podsOf(ref)).filter(isActive);
  const wanted = object && isWorkload(object) ? desiredPods(store, object) : pods.length;
  return {
    subject: ref,
    pods,
    wanted: ref.startsWith("Pod/") ? 1 : wanted,
    isGone: !object && pods.length === 0 && isBuiltIn(ref),
    runsToCompletion: runsToCompletion(ref) || (pods.length > 0 && !pods.some(keepsRunning)),
  };
}

/** `subject` is one of `subjectsOf`. */
export function targetPodsOf(target: Target, subject: string, world: World): TargetPods {
  if (target.by === "ref" || target.by === "all") return podsOfRef(world, subject);
  const { store } = world;
  const pods = store.list<Pod>("Pod").filter((pod) => isActive(pod) && covers(target, pod, world));
  if (target.by === "evicted") {
    const stillOwed = ({ workload, count }: { workload: Ref; count: number }) => {
      const members = podsOfRef(world, workload);
      return Math.min(count, Math.max(0, members.wanted - members.pods.length));
    };
    const wanted = pods.length + sumOf(owedReplacements(world), stillOwed);
    return { subject, pods, wanted, isGone: false, runsToCompletion: false };
  }
  const workloads = topWorkloads(store).filter((workload) => names(target, workload));
  const undeclared = countOf(pods, (pod) => !isBuiltIn(workloadOf(store, pod)));
  const declared = sumOf(workloads, (workload) => desiredPods(store, workload)) + undeclared;
  const lost = countOf(
    lostPods(world),
    ([, { namespace, labels }]) =>
      (target.namespace ?? namespace) === namespace && matchesSelector(target.selector, labels),
  );
  return {
    subject,
    pods,
    wanted: (workloads.length > 0 ? declared : pods.length) + lost,
    isGone: workloads.length + pods.length === 0,
    runsToCompletion: workloads.length > 0 && workloads.every((workload) => runsToCompletion(refOf(workload))),
  };
}

/** Under `all`: each workload, operator's resource and bare pod. A static pod is a part of its node. */
export function subjectsOf(target: Target, world: World): string[] {
  if (target.by !== "all") return [describeTarget(target)];
  const { store } = world;
  const pods = store.list<Pod>("Pod").filter((pod) => isActive(pod) && !isMirrorPod(pod));
  const subjects = new Set([
    ...topWorkloads(store).map(refOf),
    ...pods.map((pod) => workloadOf(store, pod)).filter((owner) => !isBuiltIn(owner)),
    ...lostPods(world).map(([ref]) => ref),
  ]);
  return [...subjects].filter((subject) => !target.except.includes(subject)).sort();
}

/** The target's pods that have succeeded. */
export const succeededPods = (target: Target, world: World): Pod[] =>
  world.store.list<Pod>("Pod").filter((pod) => pod.status.phase === "Succeeded" && covers(target, pod, world));

/** How many of the pods that it has or wants are not on a node that is up. */
export const podsWithoutNode = ({ pods, wanted }: TargetPods, world: World): number =>
  Math.max(wanted, pods.length) - countOf(pods, (pod) => isOnLiveNode(world, pod));

/** It wanted pods before this change, and wants none after it. */
export const isEmptied = ({ before, after }: Change<Workload>, { store }: World): boolean =>
  before !== undefined &&
  before.spec !== after?.spec &&
  (!after || desiredPods(store, after) === 0) &&
  desiredPods(store, before) > 0;

/** Those that hold up one of the target's workloads. */
export const blockersOfTarget = (target: Target, blockers: readonly Blocker[], world: World): Blocker[] =>
  blockers.filter((blocker) => {
    const workload = world.store.get(blocker.workload);
    return workload !== undefined && isWorkload(workload) && covers(target, workload, world);
  });
