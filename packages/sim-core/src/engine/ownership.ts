import { controllerRefOf, type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Workload } from "../api/shapes/workloads.ts";
import { isWorkload, traitsOf } from "../api/workload.ts";
import { WORKLOAD_KINDS } from "../api/workload-kind.ts";
import type { StoreReader } from "./state/store.ts";

/**
 * What a user calls the thing that this object is part of: a pod's Deployment, StatefulSet or CronJob.
 * That is its outermost built-in workload, else its custom controller, else the object itself.
 */
export function workloadOf(store: StoreReader, object: KubeObject): Ref {
  const ownerRef = controllerRefOf(object);
  if (isWorkload(object)) return isMadeByWorkload(store, object.kind, ownerRef) ? ownerRef : refOf(object);
  if (ownerRef === undefined || ownerRef.startsWith("Node/")) return refOf(object);
  const owner = store.get(ownerRef);
  return owner && isWorkload(owner) ? workloadOf(store, owner) : ownerRef;
}

/** The workloads that are not part of another. */
export const topWorkloads = (store: StoreReader): Workload[] =>
  WORKLOAD_KINDS.flatMap((kind) => store.list<Workload>(kind)).filter(
    (workload) => !isMadeByWorkload(store, workload.kind, controllerRefOf(workload)),
  );

function isMadeByWorkload(store: StoreReader, kind: string, ownerRef: Ref | undefined): ownerRef is Ref {
  const traits = ownerRef === undefined ? undefined : traitsOf(ownerRef);
  return traits?.makes === kind && (!traits.isAddOn || store.get(ownerRef!) !== undefined);
}
