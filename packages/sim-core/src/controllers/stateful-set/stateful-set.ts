import { isReady } from "../../api/conditions.ts";
import { isFinished, isTerminating } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import type { StatefulSet } from "../../api/shapes/workloads.ts";
import type { Change, Component } from "../../engine/component.ts";
import { suspectsAmong } from "../../engine/suspects.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../support/collections.ts";
import { availabilityOf, wakeAtOrNever } from "../owned/availability.ts";
import { writeStatus } from "../owned/pod-control.ts";
import type { RefusedRequest } from "../owned/refusals.ts";
import {
  type ControllerRevision,
  historyOf,
  recordRevision,
  revisionHashOf,
  revisionOfPod,
  trimHistory,
} from "../owned/revisions.ts";
import { stalledRollouts } from "../owned/stall.ts";
import { onOwnedPodChange, reconciler, wakeOnSpecChange } from "../owned/watching.ts";
import {
  firstOrdinalOf,
  isHealthy,
  isOrdered,
  isRollingUpdate,
  partitionOf,
  podFor,
  podNameOf,
  podsByOrdinal,
} from "./pods-and-claims.ts";
import { rollingUpdate } from "./rolling-update.ts";
import { stallOf } from "./stalled-rollout.ts";
import {
  applyRetention,
  createMissingClaims,
  createStatefulPod,
  deleteStatefulPod,
  STATEFUL_SET_CONTROLLER as NAME,
} from "./stateful-pod-control.ts";

interface Revisions {
  /** What the set ran when its last rollout completed. */
  current: ControllerRevision;
  update: ControllerRevision;
}

/** A pod that the rollout has not reached, or may not reach, comes back as it was. */
function revisionAt(set: StatefulSet, index: number, { current, update }: Revisions): ControllerRevision {
  if (!isRollingUpdate(set)) return update;
  const isPartitionImplied = set.spec.updateStrategy !== undefined && !set.spec.updateStrategy.rollingUpdate;
  return index < (isPartitionImplied ? (set.status?.currentReplicas ?? 0) : partitionOf(set)) ? current : update;
}

/** A Parallel set works in batches of 1, 2, 4 and so on, and the creates of one batch race to the API server. */
function* slowStartOrder(world: World, set: StatefulSet, wanted: readonly (Pod | undefined)[]): Generator<number> {
  const { replicas } = set.spec;
  const nameAt = (index: number) => podNameOf(set, firstOrdinalOf(set) + index);
  for (let index = 0, size = 1; index < replicas; size *= isOrdered(set) ? 1 : 2) {
    const missing: number[] = [];
    for (const end = Math.min(index + size, replicas); index < end; index++) {
      if (wanted[index]) yield index;
      else missing.push(index);
    }
    while (missing.length > 0) {
      const first = world.choose("tie", refOf(set), missing, nameAt);
      missing.splice(missing.indexOf(first), 1);
      yield first;
    }
  }
}

/** Fills the gaps, then removes the surplus, then updates. With OrderedReady, each stage waits for the one before. */
function updateStatefulSet(world: World, set: StatefulSet, revisions: Revisions): RefusedRequest | undefined {
  const { wanted, condemned } = podsByOrdinal(world.store, set);
  const ordered = isOrdered(set);

  for (const index of slowStartOrder(world, set, wanted)) {
    const pod = wanted[index];
    let refused: RefusedRequest | undefined;
    if (!pod)
      refused = createStatefulPod(
        world,
        set,
        podFor(set, revisionAt(set, index, revisions), firstOrdinalOf(set) + index),
      );
    else if (isFinished(pod)) {
      if (!isTerminating(pod)) refused = deleteStatefulPod(world, set, pod);
    } else if (pod.status.phase === "Pending") refused = createMissingClaims(world, set, pod);
    if (pod) applyRetention(world, set, pod, false);
    if (refused || (ordered && !isHealthy(world, set, pod))) return refused;
  }

  for (const pod of condemned) applyRetention(world, set, pod, true);
  const lowestUnhealthy = condemned.findLast((pod) => !isHealthy(world, set, pod));
  for (const pod of condemned) {
    const mustWait = ordered && !isHealthy(world, set, pod) && pod !== lowestUnhealthy;
    const refused = isTerminating(pod) || mustWait ? undefined : deleteStatefulPod(world, set, pod);
    if (refused || ordered) return refused;
  }

  return isRollingUpdate(set) ? rollingUpdate(world, set, wanted, revisionHashOf(revisions.update)) : undefined;
}

function updateStatus(world: World, set: StatefulSet, pods: Pod[], revisions: Revisions): void {
  const { replicas, minReadySeconds } = set.spec;
  const podsAt = (label: string) => countOf(pods, (pod) => !isTerminating(pod) && revisionOfPod(pod) === label);
  const { available, nextAtMs } = availabilityOf(world, pods, minReadySeconds);
  const updateRevision = revisionHashOf(revisions.update);
  const [readyReplicas, updatedReplicas] = [countOf(pods, isReady), podsAt(updateRevision)];
  const isRolloutComplete = isRollingUpdate(set) && updatedReplicas >= replicas && readyReplicas >= replicas;
  const currentRevision = isRolloutComplete ? updateRevision : revisionHashOf(revisions.current);
  wakeAtOrNever(world, NAME, refOf(set), nextAtMs);
  writeStatus(world, set, {
    replicas: pods.length,
    readyReplicas,
    availableReplicas: available,
    currentReplicas: podsAt(currentRevision),
    updatedReplicas,
    currentRevision,
    updateRevision,
  });
}

export const statefulSetController: Component = {
  name: NAME,
  activatedBy: "StatefulSet",
  watches: {
    StatefulSet: wakeOnSpecChange(NAME),
    Pod: onOwnedPodChange("StatefulSet", (owner, _change, world) => world.wake(NAME, owner)),
    // A pod that is still Pending gets a claim back that was deleted under it.
    PersistentVolumeClaim({ after, object: { metadata } }: Change<PersistentVolumeClaim>, world) {
      if (after) return;
      for (const set of world.store.listIn<StatefulSet>("StatefulSet", metadata.namespace)) {
        if (metadata.name.includes(`-${set.metadata.name}-`)) world.wake(NAME, refOf(set));
      }
    },
  },
  step: reconciler<StatefulSet>(NAME, (world, set, ref) => {
    const history = historyOf(world.store, set);
    const update = recordRevision(world, set, history);
    const current = history.find((revision) => revisionHashOf(revision) === set.status?.currentRevision) ?? update;
    const refused = isTerminating(set) ? undefined : updateStatefulSet(world, set, { current, update });
    const pods = world.store.childrenOf<Pod>(ref, "Pod");
    updateStatus(world, set, pods, { current, update });
    trimHistory(world, set, history, () => [
      revisionHashOf(current),
      revisionHashOf(update),
      ...pods.map(revisionOfPod),
    ]);
    return refused;
  }),
  blockers: stalledRollouts(
    "StatefulSet",
    stallOf,
    // With minReadySeconds, the answer changes with time alone.
    suspectsAmong("StatefulSet", ["Pod"], (world, set) => !set.spec.minReadySeconds && !stallOf(world, set)),
  ),
};
