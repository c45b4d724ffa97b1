import type { Rollout } from "../../api/shapes/rollout.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { availableIn } from "../deployment/replica-sets.ts";
import type { WorkloadController } from "../workload-controller.ts";
import { newReplicaSet, setsOf } from "./replica-sets.ts";
import { rolloutController } from "./rollout.ts";
import { ROLLOUT_USER } from "./sync.ts";
import { workloadRefResolver } from "./workload-ref.ts";

/** Argo calls it healthy while the pods that it has switched away from still linger. */
function isRolledOut(store: StoreReader, rollout: Rollout): boolean {
  const { current, stable } = setsOf(store, rollout);
  if (!current || stable) return false;
  const counts = [current.status?.replicas ?? 0, availableIn(current), rollout.status?.updatedReplicas ?? 0];
  return counts.every((count) => count === rollout.spec.replicas);
}

export const rollouts: WorkloadController<Rollout> = {
  components: [workloadRefResolver, rolloutController],
  desiredPods: (_, { spec }) => spec.replicas,
  updatedPods: ({ status }) => status?.updatedReplicas ?? 0,
  isRolledOut,
  firstOwnedObject: (rollout) => newReplicaSet(rollout),
  requester: ROLLOUT_USER,
};
