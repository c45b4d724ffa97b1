import { isActive, isTerminating } from "../../api/pod/state.ts";
import { controllerRefOf, type Ref } from "../../api/ref.ts";
import type { Condition } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { ReplicaSet } from "../../api/shapes/workloads.ts";
import type { Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { availabilityOf, NEVER, wakeAtOrNever } from "../owned/availability.ts";
import { firstToDelete, replicaSetOrder } from "../owned/deletion-order.ts";
import { BURST_PODS, blankPod, createPod, deletePods, writeStatus } from "../owned/pod-control.ts";
import { podCountsOf } from "../owned/pod-counts.ts";
import type { RefusedRequest } from "../owned/refusals.ts";
import { onOwnedPodChange, reconciler, wakeOnSpecChange } from "../owned/watching.ts";

const NAME = "replicaset-controller";

const activePodsOf = (world: World, ref: Ref) => world.store.childrenOf<Pod>(ref, "Pod").filter(isActive);

function createPods(world: World, ref: Ref, set: ReplicaSet, count: number): RefusedRequest | undefined {
  const pod = blankPod(set, set.spec.template);
  for (let created = 0; created < count; created++) {
    const refused = createPod(world, ref, pod, NAME);
    if (refused) return refused;
  }
  return undefined;
}

function deleteSurplus(world: World, ref: Ref, set: ReplicaSet, count: number): RefusedRequest | undefined {
  const pods = activePodsOf(world, ref);
  const owner = controllerRefOf(set);
  const podsOnNode = new Map<string | undefined, number>();
  // A ReplicaSet that stands alone has no related pods, not even its own, so it does not even out its nodes.
  for (const pod of owner && count < pods.length ? world.store.podsOf(owner) : []) {
    if (isActive(pod)) podsOnNode.set(pod.spec.nodeName, (podsOnNode.get(pod.spec.nodeName) ?? 0) + 1);
  }
  return deletePods(world, ref, firstToDelete(world, ref, pods, count, replicaSetOrder(podsOnNode)), NAME);
}

function updateStatus(world: World, ref: Ref, set: ReplicaSet, refused: RefusedRequest | undefined): void {
  const { active, ready } = podCountsOf(world, ref);
  const { minReadySeconds } = set.spec;
  const { available, nextAtMs } = minReadySeconds
    ? availabilityOf(world, activePodsOf(world, ref), minReadySeconds)
    : { available: ready, nextAtMs: NEVER };
  wakeAtOrNever(world, NAME, ref, nextAtMs);
  // The condition keeps its first message: each refused pod has another name.
  const failure: Condition | undefined =
    refused &&
    (set.status?.conditions?.[0] ?? {
      type: "ReplicaFailure",
      status: "True",
      reason: refused.keepsPods ? "FailedDelete" : "FailedCreate",
      message: refused.refusal.message,
    });
  const conditions = failure && [failure];
  writeStatus(world, set, { replicas: active, readyReplicas: ready, availableReplicas: available, conditions });
}

export const replicaSetController: Component = {
  name: NAME,
  watches: {
    ReplicaSet: wakeOnSpecChange(NAME),
    Pod: onOwnedPodChange("ReplicaSet", (owner, { before, after }, world) => {
      if ((before && isActive(before)) || (after && isActive(after))) world.wake(NAME, owner);
    }),
  },
  step: reconciler<ReplicaSet>(NAME, (world, set, ref) => {
    const missing = isTerminating(set) ? 0 : set.spec.replicas - podCountsOf(world, ref).active;
    const batch = Math.min(Math.abs(missing), BURST_PODS);
    const refused = missing === 0 ? undefined : (missing > 0 ? createPods : deleteSurplus)(world, ref, set, batch);
    updateStatus(world, ref, set, refused);
    if (!refused && Math.abs(missing) > batch) world.wake(NAME, ref);
    return refused;
  }),
};
