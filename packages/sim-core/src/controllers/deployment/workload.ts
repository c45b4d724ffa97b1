import type { Deployment } from "../../api/shapes/workloads.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { templateHash } from "../owned/template.ts";
import type { WorkloadController } from "../workload-controller.ts";
import { deploymentController } from "./deployment.ts";
import { generationsOf, newReplicaSet } from "./replica-sets.ts";
import { countsOf, isComplete, progressDeadline } from "./status.ts";

function isRolledOut(store: StoreReader, deployment: Deployment): boolean {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = deployment.status ?? {};
  if ([replicas, updatedReplicas, availableReplicas].some((count) => count !== deployment.spec.replicas)) return false;
  // The status may still be that of the last template.
  const generations = generationsOf(store, deployment);
  return generations.current !== undefined && isComplete(deployment, countsOf(generations));
}

export const deployments: WorkloadController<Deployment> = {
  components: [deploymentController, progressDeadline],
  desiredPods: (_, { spec }) => spec.replicas,
  updatedPods: ({ status }) => status?.updatedReplicas ?? 0,
  isRolledOut,
  firstOwnedObject: (deployment) => newReplicaSet(deployment, templateHash(deployment.spec.template), 1, 1),
  requester: "deployment-controller",
};
