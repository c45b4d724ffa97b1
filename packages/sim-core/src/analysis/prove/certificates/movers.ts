// The workloads whose pods may start or stop, and for each an upper bound on the pods that it has to place.

import { isActive, isServing, isTerminating } from "../../../api/pod/state.ts";
import { kindOfRef, type Ref, refOf } from "../../../api/ref.ts";
import type { HorizontalPodAutoscaler } from "../../../api/shapes/autoscalers.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { Deployment, StatefulSet } from "../../../api/shapes/workloads.ts";
import { targetRefOf } from "../../../autoscaling/targets.ts";
import { isRollingUpdate, partitionOf } from "../../../controllers/stateful-set/pods-and-claims.ts";
import { isRolledOut } from "../../../controllers/workloads.ts";
import { topWorkloads, workloadOf } from "../../../engine/ownership.ts";
import type { World } from "../../../engine/world.ts";
import { countOf, groupBy } from "../../../support/collections.ts";
import { deepEqual } from "../../../support/json.ts";
import type { TimeRange } from "../../../support/time-range.ts";
import { demand, forbid } from "./conditions.ts";
import type { Plan } from "./plan.ts";
import { AT_THE_START } from "./timings.ts";
import { podsEvictedBy, type TrialRuns } from "./trial-runs.ts";

type Replicated = Deployment | StatefulSet;

/**
 * Pods that need a node. One that is evicted again leaves a closed node, so it and its replacement count as one: on the
 * nodes that stay open there are never more than `count`.
 */
export interface Arrival {
  workload: Ref;
  /** As admission makes them, one for each template that they may have. */
  forms: Pod[];
  count: number;
  /** Pods of the start that count as one of these, and not where they are. */
  replaces: Pod[];
  /** Pods of the start whose eviction makes one of these. */
  succeeds: Pod[];
}

export interface Mover {
  ref: Ref;
  /** Before and after its change; the same if it has none. */
  before: Replicated;
  after: Replicated;
  /** When its first pods are created, if it has none at the start. */
  createdAt?: TimeRange;
  change?: { at: TimeRange; what: "template" | "replicas" };
  originals: Pod[];
  /** How many pods its creation and its change make. */
  newPods: number;
  /** Every pod that a trial run made for it. */
  forms: Pod[];
  arrivals: Arrival[];
}

const isReplicated = (ref: Ref) => ["Deployment", "StatefulSet"].includes(kindOfRef(ref));

const activePodsOf = ({ store }: World, ref: Ref) => store.podsOf(ref).filter(isActive);

/** What is created at time 0 has yet to make its pods. */
const newWorkloadsIn = (start: World): Ref[] =>
  topWorkloads(start.store)
    .filter(
      (workload) => isReplicated(refOf(workload)) && !workload.status && (workload as Replicated).spec.replicas > 0,
    )
    .map(refOf)
    .filter((ref) => start.store.countChildren(ref) === 0);

export function movingWorkloads(plan: Plan, start: World): Set<Ref> {
  const evicted = podsEvictedBy(plan, start).map((pod) => workloadOf(start.store, pod));
  forbid(
    "workload-kind",
    evicted.find((ref) => !isReplicated(ref) || !start.store.get(ref)),
    (ref) => `${ref} is evicted, and is not a Deployment or a StatefulSet`,
  );
  return new Set([...[...plan.changes.keys()].filter(isReplicated), ...newWorkloadsIn(start), ...evicted]);
}

/**
 * Only the timeline can give an HPA a load. Without one it keeps any count that is within its bounds, and it meets the
 * same counts in every run.
 */
export function checkPodAutoscalers({ start, before, after }: TrialRuns, moving: ReadonlySet<Ref>): void {
  const events = [before, after].flatMap(({ world }) => world.log.all());
  const rescaling = new Set(events.flatMap(({ reason, object }) => (reason === "SuccessfulRescale" ? object : [])));
  for (const autoscaler of start.store.list<HorizontalPodAutoscaler>("HorizontalPodAutoscaler")) {
    const { minReplicas = 1, maxReplicas } = autoscaler.spec;
    const named = targetRefOf(autoscaler);
    const target = start.store.get(named);
    const ref = target ? workloadOf(start.store, target) : named;
    const counts = [start, after.world].flatMap(({ store }) => store.get<Replicated>(ref)?.spec.replicas ?? []);
    const isContent =
      ref === named &&
      !rescaling.has(refOf(autoscaler)) &&
      counts.every((count) => count >= minReplicas && count <= maxReplicas);
    demand(
      "pod-autoscaler",
      isContent || !moving.has(ref),
      `${refOf(autoscaler)} may resize ${ref} while its pods move`,
    );
  }
}

const contentOf = (object: KubeObject | undefined) =>
  object && { ...object, metadata: [object.metadata.labels, object.metadata.annotations], status: undefined };

/** Drains and controllers write to these as well, so one that ends as it began may have been otherwise in between. */
const REWRITTEN_KINDS = new Set([
  "Node",
  "Pod",
  "ReplicaSet",
  "ControllerRevision",
  "VolumeAttachment",
  "PersistentVolume",
]);

/** A release applies all of its objects, though most are as they were. */
export function checkOtherChanges(plan: Plan, { start, after }: TrialRuns): void {
  function isLeftAsItWas(ref: Ref): boolean {
    const [was, is] = [start, after.world].map(({ store }) => contentOf(store.get(ref)));
    return was !== undefined && !REWRITTEN_KINDS.has(was.kind) && deepEqual(was, is);
  }
  forbid(
    "what-changes",
    [...plan.changes.keys()].find((ref) => !isReplicated(ref) && !isLeftAsItWas(ref)),
    (ref) => `the timeline changes ${ref}, which is not a Deployment or a StatefulSet`,
  );
}

function changeOf(before: Replicated, after: Replicated): "template" | "replicas" | undefined {
  const [was, is] = [before, after].map(({ spec }) => ({ ...spec, strategy: undefined }));
  if (deepEqual(was, is)) return undefined;
  const what = (["template", "replicas"] as const).find((field) => deepEqual({ ...was, [field]: is![field] }, is));
  demand("what-changes", what, `${refOf(after)} changes in more than its template, or than its replicas`);
  return what;
}

function checkRollout(workload: Replicated): void {
  const isHeld =
    workload.kind === "Deployment" ? workload.spec.paused : !isRollingUpdate(workload) || partitionOf(workload) > 0;
  demand("rollout", !isHeld, `${refOf(workload)} is paused, or does not replace all of its pods by itself`);
}

const isWell = (world: World, workload: Replicated) =>
  !isTerminating(workload) &&
  isRolledOut(world.store, workload) &&
  activePodsOf(world, refOf(workload)).filter(isServing).length === workload.spec.replicas;

/** Those that the run made, as they were before the scheduler bound them. */
function formsIn(world: World, start: World, ref: Ref, scheduled: ReadonlySet<Ref>): Pod[] {
  const made = activePodsOf(world, ref).filter((pod) => start.store.get(refOf(pod))?.metadata.uid !== pod.metadata.uid);
  demand(
    "pod-field",
    made.every((pod) => scheduled.has(refOf(pod))),
    `the pods of ${ref} name their node`,
  );
  // The pods of one ReplicaSet differ only in name.
  return (kindOfRef(ref) === "Deployment" ? made.slice(0, 1) : made).map((pod) => ({
    ...pod,
    spec: { ...pod.spec, nodeName: undefined },
  }));
}

/** In an upgrade no node stays as it is, so the pods of the start are counted wherever they may go. */
export function arrivalsOf({ ref, originals, forms, newPods }: Omit<Mover, "arrivals">, plan: Plan): Arrival[] {
  if (kindOfRef(ref) === "StatefulSet") {
    // A pod is gone before its namesake is created.
    return [...groupBy(forms, refOf)].map(([pod, own]) => {
      const replaces = originals.filter((other) => refOf(other) === pod);
      return { workload: ref, forms: own, count: 1, replaces, succeeds: [] };
    });
  }
  const evicted = originals.filter(({ spec }) => plan.emptied.has(spec.nodeName!));
  const count = evicted.length + newPods;
  return count > 0 ? [{ workload: ref, forms, count, replaces: plan.upgrade ? evicted : [], succeeds: evicted }] : [];
}

export function moversOf(moving: ReadonlySet<Ref>, plan: Plan, runs: TrialRuns): Mover[] {
  const { start } = runs;
  const ends = [runs.before.world, runs.after.world].map((world) => ({
    world,
    scheduled: new Set(world.log.all().flatMap(({ reason, object }) => (reason === "Scheduled" ? object : []))),
  }));
  const newAtStart = new Set(newWorkloadsIn(start));
  return [...moving].map((ref) => {
    const after = runs.after.world.store.get<Replicated>(ref);
    demand("trial-run", after, `${ref} is not there at the end of the first run`);
    const first = start.store.get<Replicated>(ref);
    const before = first ?? after;
    const at = plan.changes.get(ref);
    const createdAt = newAtStart.has(ref) ? AT_THE_START : first ? undefined : at;
    const what = changeOf(before, after);
    demand("steady", createdAt || isWell(start, before), `${ref} is not fully rolled out and Ready at the start`);
    if (what || createdAt) checkRollout(after);
    for (const { world } of ends) {
      const reached = world.store.get<Replicated>(ref);
      demand("trial-run", !reached || isWell(world, reached), `the pods of ${ref} do not all start in the first run`);
    }
    const [had, wants] = [before.spec.replicas, after.spec.replicas];
    const mover = {
      ref,
      before,
      after,
      createdAt,
      change: what && { at: at!, what },
      originals: activePodsOf(start, ref),
      // A ReplicaSet grows to its size once, and a rollout makes one new ReplicaSet.
      newPods: (createdAt ? had : 0) + (what === "template" ? wants : Math.max(0, wants - had)),
      forms: ends.flatMap(({ world, scheduled }) => formsIn(world, start, ref, scheduled)),
    };
    return { ...mover, arrivals: arrivalsOf(mover, plan) };
  });
}

/** The most pods of the workload that one drain can find: any that moved may have landed there. */
export const mostEvictedFrom = ({ originals, newPods }: Mover, { emptied }: Plan): number =>
  newPods + countOf(originals, ({ spec }) => emptied.has(spec.nodeName!));
