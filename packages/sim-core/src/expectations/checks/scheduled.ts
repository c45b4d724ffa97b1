import * as z from "zod";
import { durationField } from "../../api/field-schemas.ts";
import { isActive, isUnscheduled } from "../../api/pod/state.ts";
import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Job, Workload } from "../../api/shapes/workloads.ts";
import { isWorkload, traitsOf } from "../../api/workload.ts";
import { forKinds, WORKLOAD_KINDS, workloadKindOf } from "../../api/workload-kind.ts";
import { generationsOf } from "../../controllers/deployment/replica-sets.ts";
import { desiredPods, isRolledOut } from "../../controllers/workloads.ts";
import type { Change } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../support/collections.ts";
import { defineCheck, inconclusive, type Judgement, type RunEnd, violated } from "../check.ts";
import { Deadlines } from "../deadlines.ts";
import { covers, describeTarget, isNamed, targetField } from "../target.ts";
import { blockersOfTarget, succeededPods, targetPodsOf } from "../target-pods.ts";

const refusedKey = (controller: Ref) => `the refused pod of ${controller}`;
const replacedKey = (workload: Ref) => `the replacement for a Pending pod of ${workload}`;

const missingPods = ({ store }: World, workload: Workload): number =>
  desiredPods(store, workload) - countOf(store.podsOf(refOf(workload)), isActive);

const makesReplicaSets = ({ kind }: KubeObject) => workloadKindOf(kind)?.makes === "ReplicaSet";

function lacksPods(world: World, ref: Ref): boolean {
  const controller = world.store.get<Workload>(ref);
  if (!controller) return false;
  const missing = missingPods(world, controller);
  return missing > 0 || (missing === 0 && makesReplicaSets(controller) && !isRolledOut(world.store, controller));
}

/** It is about to create a pod: one that it is short of, or the first of a new template. */
function willCreatePod(world: World, ref: Ref): boolean {
  const workload = world.store.get(ref);
  if (!workload || !isWorkload(workload)) return false;
  if (missingPods(world, workload) > 0) return true;
  if (workload.kind !== "Deployment" || workload.spec.paused || workload.spec.replicas === 0) return false;
  const { current } = generationsOf(world.store, workload);
  return !current || !world.store.podsOf(refOf(current)).some(isActive);
}

function hasWaitingPod({ store }: World, ref: Ref): boolean {
  const pods = ref.startsWith("Pod/") ? [store.get<Pod>(ref)] : store.podsOf(ref);
  return pods.some((pod) => pod !== undefined && isUnscheduled(pod));
}

/** Other controllers delete a waiting pod because they want fewer; a Job, because its time is up. */
function isGivenUpByJob({ store }: World, pod: Pod): boolean {
  const owner = controllerRefOf(pod);
  const job = owner?.startsWith("Job/") ? store.get<Job>(owner) : undefined;
  return job?.spec.activeDeadlineSeconds !== undefined && !job.spec.suspend;
}

export const scheduled = defineCheck({
  schema: z.strictObject({ target: targetField, within: durationField }),
  monitor({ target, within }, window) {
    const deadlines = new Deadlines(window, { withinMs: within, goal: "get a node" });
    /** Controllers whose latest create went through, so that their refusals are over unless another follows. */
    const admitted = window.table<true>("admitted");
    /** Workloads that are owed a replacement, and of which a pod has just been given a node. */
    const justBound = window.table<true>("just-bound");

    function workloadChanged({ ref, object }: Change<Workload>, world: World): void {
      if (deadlines.get(world, refusedKey(ref))) window.review(world, ref);
      const workload = workloadOf(world.store, object);
      if (deadlines.get(world, replacedKey(workload))) window.review(world, workload);
    }

    function podCreated(ref: Ref, pod: Pod, world: World): void {
      const workload = workloadOf(world.store, pod);
      const refused = [controllerRefOf(pod) ?? workload, workload].find((owner) =>
        deadlines.get(world, refusedKey(owner)),
      );
      if (refused) {
        admitted.set(world, refused, true);
        window.review(world, refused);
      }
      if (!isUnscheduled(pod) || !covers(target, pod, world)) return;
      deadlines.begin(world, ref, workload, refused ? deadlines.get(world, refusedKey(refused)) : undefined);
    }

    /** A pod that is deleted while it waits leaves its wait to its workload, or restarts would reset the clock. */
    function podStoppedWaiting(ref: Ref, pod: Pod, isBound: boolean, world: World): void {
      const workload = deadlines.get(world, ref)?.subject ?? workloadOf(world.store, pod);
      if (isBound) deadlines.end(world, ref, true);
      else if (isGivenUpByJob(world, pod))
        deadlines.fail(world, ref, `${ref} still had no node when its Job gave up on it`);
      else deadlines.move(world, ref, replacedKey(workload));
      if (!deadlines.get(world, replacedKey(workload))) return;
      if (isBound) justBound.set(world, workload, true);
      window.review(world, workload);
    }

    function reviewRefusal(controller: Ref, world: World): void {
      if (!deadlines.get(world, refusedKey(controller))) return;
      const wasAdmitted = admitted.get(world, controller) === true;
      admitted.delete(world, controller);
      if (wasAdmitted) deadlines.end(world, refusedKey(controller), true);
      else if (!lacksPods(world, controller)) handOn(controller, world);
    }

    /** A ReplicaSet that is refused its pods may be replaced too. */
    function handOn(controller: Ref, world: World): void {
      const { subject } = deadlines.get(world, refusedKey(controller))!;
      deadlines.move(world, refusedKey(controller), replacedKey(subject));
      reviewReplacement(subject, world);
    }

    function reviewReplacement(workload: Ref, world: World): void {
      if (!deadlines.get(world, replacedKey(workload))) return;
      const isBound = justBound.get(world, workload) === true;
      justBound.delete(world, workload);
      if (hasWaitingPod(world, workload)) return;
      if (isBound || !willCreatePod(world, workload)) deadlines.end(world, replacedKey(workload), isBound);
    }

    /** No pod waited too long, but that may be for want of pods. */
    function judgeAbsence(world: World, { atRest, stuck }: RunEnd): Judgement | undefined {
      const neverCreated = blockersOfTarget(target, window.isOpen(world) ? stuck : [], world).find(
        ({ workload }) => missingPods(world, world.store.get<Workload>(workload)!) > 0,
      );
      if (neverCreated)
        return violated(`${neverCreated.workload} lacks a pod that will never be created. ${neverCreated.summary}`);
      if (!isNamed(target) || deadlines.reachedAny(world)) return undefined;
      const { subject, pods, wanted, isGone } = targetPodsOf(target, describeTarget(target), world);
      if (traitsOf(subject)?.recurs && !atRest) return inconclusive(`${subject} started no Job in the window`);
      if (pods.length > 0 || !window.isOpen(world) || succeededPods(target, world).length > 0) return undefined;
      const isLost = isGone || (wanted > 0 && atRest);
      return isLost ? violated(`nothing is left of ${subject}`) : inconclusive(`${subject} has no pod to schedule`);
    }

    return {
      watches: {
        Pod({ ref, before, after }: Change<Pod>, world) {
          if (!before) podCreated(ref, after!, world);
          else if (isUnscheduled(before) && !(after && isUnscheduled(after)))
            podStoppedWaiting(ref, before, after?.spec.nodeName !== undefined, world);
        },
        ...forKinds(
          WORKLOAD_KINDS.filter((kind) => !workloadKindOf(kind)?.recurs),
          workloadChanged,
        ),
      },
      onEvent({ reason, object }, world) {
        const controller =
          reason === "FailedCreate" || reason === "ReplicaSetRefused" ? world.store.get(object) : undefined;
        if (!controller || !covers(target, controller, world)) return;
        if (makesReplicaSets(controller) && !lacksPods(world, object)) return;
        admitted.delete(world, object);
        deadlines.begin(world, refusedKey(object), workloadOf(world.store, controller));
      },
      review(ref, world) {
        reviewRefusal(ref, world);
        reviewReplacement(ref, world);
      },
      needsPods: true,
      judge(world, end) {
        const judgement = deadlines.judge(world, end, "no pod had to be scheduled");
        return (judgement.verdict === "held" && judgeAbsence(world, end)) || judgement;
      },
    };
  },
});
