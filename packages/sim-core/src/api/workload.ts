// Questions about a workload of any kind.

import type { FieldPath } from "../support/input-error.ts";
import { deepFreeze, valueAt } from "../support/json.ts";
import type { Ref } from "./ref.ts";
import { controllerOf, kindOfRef } from "./ref.ts";
import type { KubeObject } from "./shapes/meta.ts";
import type { Pod, PodSpec, PodTemplate } from "./shapes/pod.ts";
import type { Workload } from "./shapes/workloads.ts";
import type { WorkloadKind } from "./workload-kind.ts";
import { workloadKindOf } from "./workload-kind.ts";

export const isWorkload = (object: KubeObject): object is Workload => workloadKindOf(object.kind) !== undefined;

export const isPod = (object: KubeObject): object is Pod => object.kind === "Pod";

/** Where the pod's `metadata` and `spec` are in an object of this kind. */
export const templatePathOf = (kind: string): FieldPath =>
  kind === "Pod" ? [] : (workloadKindOf(kind)?.templatePath ?? ["spec", "template"]);

/** That of a Rollout whose `workloadRef` has not been followed yet. */
export const NO_TEMPLATE: PodTemplate = deepFreeze({ metadata: {}, spec: { containers: [] } });

export const templateOf = (workload: Workload): PodTemplate =>
  (valueAt(workload, templatePathOf(workload.kind)) as PodTemplate | undefined) ?? NO_TEMPLATE;

export function podSpecOf(object: KubeObject): PodSpec | undefined {
  if (isPod(object)) return object.spec;
  return isWorkload(object) ? templateOf(object).spec : undefined;
}

/** Undefined for one that runs to completion, and for a DaemonSet that has no status yet. */
export const statedPodsOf = (workload: Workload): number | undefined =>
  workloadKindOf(workload.kind)!.statedPods?.(workload);

/** Of a reference, or of a pod's controller. Undefined for what is no workload. */
export const traitsOf = (subject: Ref | Pod): WorkloadKind | undefined =>
  workloadKindOf(typeof subject === "string" ? kindOfRef(subject) : controllerOf(subject)?.kind);

export const isDaemonSetPod = (pod: Pod): boolean => traitsOf(pod)?.runsOnEachNode === true;
