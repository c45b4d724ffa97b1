// The scale subresource. Policies for a workload's own kind do not see requests to it.
import type { KubeObject } from "./shapes/meta.ts";
import type { Deployment, ReplicaSet, StatefulSet } from "./shapes/workloads.ts";
import { workloadKindOf, workloadKindsWith } from "./workload-kind.ts";

export type Scalable = Deployment | StatefulSet | ReplicaSet;

export const SCALABLE_KINDS: readonly string[] = workloadKindsWith("isScalable");

export const isScalable = (object: KubeObject): object is Scalable => workloadKindOf(object.kind)?.isScalable === true;

export function scaledTo<T extends Scalable>(workload: T, replicas: number): T {
  const metadata = { ...workload.metadata, generation: (workload.metadata.generation ?? 1) + 1 };
  return { ...workload, metadata, spec: { ...workload.spec, replicas } };
}

/** It both scales and rolls out, as a Deployment or a StatefulSet does. */
export const scalesAndRollsOut = (object: KubeObject): object is Deployment | StatefulSet =>
  isScalable(object) && workloadKindOf(object.kind)?.rollsOut === true;
