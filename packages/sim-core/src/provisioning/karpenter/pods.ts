// How Karpenter sorts pods: which it buys nodes for, and which it may evict.

import { DISRUPTED_TAINT, DO_NOT_DISRUPT_ANNOTATION, NODE_POOL_LABEL } from "../../api/karpenter-names.ts";
import { isActive, isFinished, isUnschedulable } from "../../api/pod/state.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import { controllerOf } from "../../api/ref.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isTolerated } from "../../api/taints.ts";
import { HOSTNAME_LABEL } from "../../api/well-known.ts";
import { isDaemonSetPod } from "../../api/workload.ts";
import { budgetsCovering } from "../../controllers/disruption/budget-index.ts";
import type { World } from "../../engine/world.ts";
import { parseDuration } from "../../support/duration.ts";
import { nodeAlternativesOf, requiredNodeTermsOf, strictRequirementsOf } from "./scheduling/preferences.ts";
import { volumeFaultOf } from "./scheduling/volumes.ts";

const belongsToNode = (pod: Pod) => isDaemonSetPod(pod) || isMirrorPod(pod);

export const isProvisionable = (pod: Pod): boolean =>
  isUnschedulable(pod) && !pod.status.nominatedNodeName && !belongsToNode(pod);

/** Why Karpenter passes a waiting pod over, in its own words. */
export function whyIgnored({ store }: World, pod: Pod): string | undefined {
  const { spec } = pod;
  const pool = strictRequirementsOf(spec).get(NODE_POOL_LABEL);
  if (pool && !pool.complement && pool.values.length === 0)
    return "configured to not run on a Karpenter provisioned node";
  if (requiredNodeTermsOf(spec).some(({ matchFields }) => matchFields))
    return "node selector term with matchFields is not supported";
  if (nodeAlternativesOf(spec).some((wanted) => wanted.get(HOSTNAME_LABEL)))
    return `using label ${HOSTNAME_LABEL} is not allowed`;
  if (spec.resourceClaims?.length)
    return "pod has Dynamic Resource Allocation requirements that are not yet supported by Karpenter";
  return volumeFaultOf(pod, store);
}

export const pendingPodsIn = (world: World): Pod[] =>
  world.store.unboundPods().filter((pod) => isProvisionable(pod) && whyIgnored(world, pod) === undefined);

/** A StatefulSet's pod is made again only once it is gone, so it counts until then. */
export const isReschedulable = (pod: Pod): boolean =>
  !belongsToNode(pod) && (isActive(pod) || (controllerOf(pod)?.kind === "StatefulSet" && !isFinished(pod)));

export const isDrainable = (pod: Pod): boolean =>
  !isFinished(pod) && !isMirrorPod(pod) && !isTolerated(DISRUPTED_TAINT, pod.spec.tolerations);

/** Until when its `do-not-disrupt` annotation protects it: `true` is for ever, a duration counts from its start. */
export function protectedUntilMs({ wiring }: World, pod: Pod): number {
  const value = isActive(pod) ? pod.metadata.annotations?.[DO_NOT_DISRUPT_ANNOTATION] : undefined;
  const spanMs = value === "true" ? Infinity : value && parseDuration(value);
  if (!spanMs) return -Infinity;
  return pod.status.startTime ? wiring.calendar.instantOf(pod.status.startTime) + spanMs : Infinity;
}

export const isProtected = (world: World, pod: Pod): boolean => protectedUntilMs(world, pod) > world.nowMs;

/** The budgets that keep Karpenter from evicting the pod. Two always do; one does if `blocks` says so. */
export function budgetsAgainst(
  world: World,
  pod: Pod,
  blocks: (budget: PodDisruptionBudget) => boolean,
): PodDisruptionBudget[] {
  if (!isActive(pod) || !isDrainable(pod)) return [];
  const budgets = budgetsCovering(world, pod).map((ref) => world.store.get<PodDisruptionBudget>(ref)!);
  const [only] = budgets;
  if (!only || budgets.length > 1) return budgets;
  const isUnready = pod.status.conditions?.some(({ type, status }) => type === "Ready" && status === "False");
  return blocks(only) && !(isUnready && only.spec.unhealthyPodEvictionPolicy === "AlwaysAllow") ? budgets : [];
}

const neverAllows = ({ spec: { maxUnavailable, minAvailable } }: PodDisruptionBudget) =>
  maxUnavailable === 0 || maxUnavailable === "0%" || minAvailable === "100%";

/** Those of a node's pods that need a new place when it goes. One that cannot be evicted gets none until it is gone. */
export const podsToMove = (world: World, pods: readonly Pod[]): Pod[] =>
  pods.filter(
    (pod) => isReschedulable(pod) && !isProtected(world, pod) && budgetsAgainst(world, pod, neverAllows).length === 0,
  );
