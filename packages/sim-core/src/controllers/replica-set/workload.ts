import type { ReplicaSet } from "../../api/shapes/workloads.ts";
import { blankPod } from "../owned/pod-control.ts";
import type { WorkloadController } from "../workload-controller.ts";
import { replicaSetController } from "./replica-set.ts";
export const replicaSets: WorkloadController<ReplicaSet> = {
  components: [replicaSetController],
  desiredPods: (_, { spec }) => spec.replicas,
  updatedPods: ({ status }) => status?.replicas ?? 0,
  isRolledOut: (_, { spec, status }) => status?.availableReplicas === spec.replicas,
  firstOwnedObject: (set) => blankPod(set, set.spec.template),
  requester: "replicaset-controller",
};
