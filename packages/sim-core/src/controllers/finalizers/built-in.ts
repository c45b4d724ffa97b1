// The finalizers whose controllers are simulated: when each one lets go of an object that is being deleted.

import { CLAIM_FINALIZER } from "../../api/devices/claims.ts";
import { withMetadata } from "../../api/edits.ts";
import { KARPENTER_FINALIZER } from "../../api/karpenter-names.ts";
import { controllerOf, controllerRefOf, refOf } from "../../api/ref.ts";
import type { ResourceClaim } from "../../api/shapes/devices.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolume } from "../../api/shapes/storage.ts";
import { CLAIM, claimNameOf, isClaimed, VOLUME } from "../../api/storage/claims.ts";
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from "../../api/well-known.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { startDrain } from "../disruption/drain.ts";
import { drains } from "../disruption/drain-state.ts";
import { JOB_CONTROLLER } from "../job/job-pods.ts";
import { TRACKING_FINALIZER } from "../job/tracking.ts";
import { heldByKarpenter, unresponsiveNodes } from "../nodes/liveness.ts";
import { deleteDependents, dependentsOf, GARBAGE_COLLECTOR } from "../owned/garbage-collector.ts";

export interface Finalizer {
  /** Every object of this kind has it, whether or not its manifest says so. */
  impliedOn?: string;
  /** Who removes it. */
  requester: string;
  /** Whether its controller still has work to do, or something to wait for. */
  holds(world: World, object: KubeObject): boolean;
  /** That work. It may be asked for more than once. */
  act?(world: World, object: KubeObject): void;
}

/** A pod with a node counts until it is gone, even if it has finished. Its own ephemeral claims do not wait for that. */
function isInUse({ store }: World, claim: KubeObject): boolean {
  const { name, namespace } = claim.metadata;
  const uses = (pod: Pod | undefined) =>
    pod?.spec.nodeName !== undefined &&
    pod.spec.volumes?.some((volume) => isClaimed(volume) && claimNameOf(pod, volume) === name) === true;
  if (controllerOf(claim)?.kind === "Pod") return uses(store.get<Pod>(controllerRefOf(claim)!));
  return store.listIn<Pod>("Pod", namespace).some(uses);
}

const waitsForDependents = (propagation?: "Foreground"): Finalizer => ({
  requester: propagation ? GARBAGE_COLLECTOR : "namespace-controller",
  holds: (world, object) => dependentsOf(world, refOf(object)).length > 0,
  act: (world, object) => deleteDependents(world, refOf(object), propagation),
});

const orphansDependents: Finalizer = {
  requester: GARBAGE_COLLECTOR,
  holds: ({ store }, object) => store.countChildren(refOf(object)) > 0,
  act(world, object) {
    for (const child of world.store.childrenOf(refOf(object))) {
      const others = child.metadata.ownerReferences!.filter(({ controller }) => !controller);
      const ownerReferences = others.length > 0 ? others : undefined;
      world.write(withMetadata(child, { ownerReferences }));
    }
  },
};

const drainedOnce = new Table<true>("nodes-drained-for-deletion", { followsObject: true });

/** Without its NodePool, a plain drain stands in for Karpenter's, and a node that is down is not waited for. */
const drainsNode: Finalizer = {
  requester: "karpenter",
  holds(world, node) {
    const ref = refOf(node);
    const isHeld = heldByKarpenter.get(world, ref);
    if (isHeld !== undefined) return isHeld;
    if (node.kind !== "Node" || unresponsiveNodes.get(world, ref)) return false;
    return !drainedOnce.get(world, ref) || drains.get(world, ref) !== undefined;
  },
  act(world, node) {
    const ref = refOf(node);
    if (drainedOnce.get(world, ref) || heldByKarpenter.get(world, ref)) return;
    drainedOnce.set(world, ref, true);
    startDrain(world, ref, { requester: "karpenter", retries: true });
  },
};

/** It is in the spec, and goes through a subresource. */
export const NAMESPACE_FINALIZER = "kubernetes";

export const SIMULATED_FINALIZERS: ReadonlyMap<string, Finalizer> = new Map([
  ["kubernetes.io/pvc-protection", { impliedOn: CLAIM, requester: "pvc-protection-controller", holds: isInUse }],
  [
    "kubernetes.io/pv-protection",
    {
      impliedOn: VOLUME,
      requester: "pv-protection-controller",
      holds: (_, volume) => (volume as PersistentVolume).status?.phase === "Bound",
    },
  ],
  [NAMESPACE_FINALIZER, { impliedOn: "Namespace", ...waitsForDependents() }],
  [FOREGROUND_FINALIZER, waitsForDependents("Foreground")],
  [ORPHAN_FINALIZER, orphansDependents],
  [KARPENTER_FINALIZER, drainsNode],
  [
    CLAIM_FINALIZER,
    {
      requester: "resource-claim-controller",
      holds: (_, claim) => Boolean((claim as ResourceClaim).status?.reservedFor?.length),
    },
  ],
  // A Job's pods are counted as they end.
  [TRACKING_FINALIZER, { requester: JOB_CONTROLLER, holds: () => false }],
]);
