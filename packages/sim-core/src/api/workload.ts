// What the workload kinds have in common.
import type { FieldPath } from "../support/input-error.ts";
import type { KubeObject } from "./shapes/meta.ts";
import type { Pod, PodSpec, PodTemplate } from "./shapes/pod.ts";
import type { Workload } from "./shapes/workloads.ts";

export const WORKLOAD_KINDS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "CronJob"] as const;

export const isWorkload = (object: KubeObject): object is Workload =>
  (WORKLOAD_KINDS as readonly string[]).includes(object.kind);

export const isPod = (object: KubeObject): object is Pod => object.kind === "Pod";

export const templateOf = (workload: Workload): PodTemplate =>
  workload.kind === "CronJob" ? workload.spec.jobTemplate.spec.template : workload.spec.template;

/** Where the pod's `metadata` and `spec` are in an object of this kind. */
export function templatePathOf(kind: string): FieldPath {
  if (kind === "Pod") return [];
  return kind === "CronJob" ? ["spec", "jobTemplate", "spec", "template"] : ["spec", "template"];
}

export function podSpecOf(object: KubeObject): PodSpec | undefined {
  if (isPod(object)) return object.spec;
  return isWorkload(object) ? templateOf(object).spec : undefined;
}
