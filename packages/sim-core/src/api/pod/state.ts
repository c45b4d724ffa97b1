// Questions about where a pod is in its life.
import { conditionOf, isReady } from "../conditions.ts";
import type { KubeObject } from "../shapes/meta.ts";
import type { Pod } from "../shapes/pod.ts";

export const isFinished = ({ status: { phase } }: Pod): boolean => phase === "Succeeded" || phase === "Failed";

export const isTerminating = (object: KubeObject): boolean => object.metadata.deletionTimestamp !== undefined;

/** What controllers count: neither finished nor on its way out. */
export const isActive = (pod: Pod): boolean => !isFinished(pod) && !isTerminating(pod);

/** Takes up room on a node; a terminating pod still does. */
export const holdsNode = (pod: Pod): boolean => pod.spec.nodeName !== undefined && !isFinished(pod);

export const isUnscheduled = (pod: Pod): boolean => pod.spec.nodeName === undefined && isActive(pod);

/** Would receive traffic: a terminating pod is taken out of its Services at once. */
export const isServing = (pod: Pod): boolean => isActive(pod) && isReady(pod);

/** The scheduler has tried it and found no node. */
export const isUnschedulable = (pod: Pod): boolean =>
  isUnscheduled(pod) && conditionOf(pod, "PodScheduled")?.reason === "Unschedulable";

/** Kubernetes' reasons on the `DisruptionTarget` condition. */
export type DisruptionReason =
  | "PreemptionByScheduler"
  | "EvictionByEvictionAPI"
  | "DeletionByTaintManager"
  | "DeletionByPodGC"
  | "TerminationByKubelet";

/** Set when the pod was preempted or evicted, as opposed to deleted by its owner or a user. */
export function disruptionOf(pod: Pod): DisruptionReason | undefined {
  const condition = conditionOf(pod, "DisruptionTarget");
  return condition?.status === "True" ? (condition.reason as DisruptionReason) : undefined;
}
