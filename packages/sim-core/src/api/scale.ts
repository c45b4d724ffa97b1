// The scale subresource. Policies for a workload's own kind do not see requests to it.
import type { KubeObject } from "./shapes/meta.ts";
import type { Deployment, ReplicaSet, StatefulSet } from "./shapes/workloads.ts";

export type Scalable = Deployment | StatefulSet | ReplicaSet;

export const SCALABLE_KINDS: readonly string[] = ["Deployment", "StatefulSet", "ReplicaSet"];

export const isScalable = (object: KubeObject): object is Scalable => SCALABLE_KINDS.includes(object.kind);

export function scaledTo<T extends Scalable>(workload: T, replicas: number): T {
  const metadata = { ...workload.metadata, generation: (workload.metadata.generation ?? 1) + 1 };
  return { ...workload, metadata, spec: { ...workload.spec, replicas } };
}
