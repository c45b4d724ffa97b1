import type { StatefulSet } from "../../api/shapes/workloads.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { historyOf, newRevision, revisionFor, revisionHashOf } from "../owned/revisions.ts";
import type { WorkloadController } from "../workload-controller.ts";
import { firstOrdinalOf, isRollingUpdate, partitionOf, podFor } from "./pods-and-claims.ts";
import { statefulSetController } from "./stateful-set.ts";

function isRolledOut(store: StoreReader, set: StatefulSet): boolean {
  const { readyReplicas = 0, updatedReplicas = 0, updateRevision } = set.status ?? {};
  const { replicas } = set.spec;
  if (readyReplicas < replicas || updatedReplicas < replicas - (isRollingUpdate(set) ? partitionOf(set) : 0))
    return false;
  const revision = revisionFor(historyOf(store, set), set);
  return revision !== undefined && revisionHashOf(revision) === updateRevision;
}

export const statefulSets: WorkloadController<StatefulSet> = {
  components: [statefulSetController],
  desiredPods: (_, { spec }) => spec.replicas,
  updatedPods: ({ status }) => status?.updatedReplicas ?? 0,
  isRolledOut,
  firstOwnedObject: (set) => podFor(set, newRevision(set, set.spec.template, 1), firstOrdinalOf(set)),
  requester: "statefulset-controller",
};
