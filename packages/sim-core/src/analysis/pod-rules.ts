// The rules of a pod that can keep it off a node, as opposed to those that only score.

import { allowsNode, matchesNodeSelector } from "../api/selector.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { StoreReader } from "../engine/state/store.ts";
import { claimsOf, volumeOf } from "../scheduler/plugins/volumes/claims.ts";

export const antiAffinityOf = ({ spec }: Pod) =>
  spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];

export const podAffinityOf = ({ spec }: Pod) =>
  spec.affinity?.podAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];

export const hardSpreadsOf = ({ spec }: Pod) =>
  spec.topologySpreadConstraints?.filter(({ whenUnsatisfiable }) => whenUnsatisfiable !== "ScheduleAnyway") ?? [];

export const volumeAffinitiesOf = (store: StoreReader, pod: Pod) =>
  claimsOf(pod, store).flatMap(({ claim }) => (claim && volumeOf(claim, store)?.spec.nodeAffinity?.required) ?? []);

/** Whether the pod's node affinity and its volumes allow a node. */
export function nodeRulesOf(store: StoreReader, pod: Pod): (node: Node) => boolean {
  const affinities = volumeAffinitiesOf(store, pod);
  return (node) => allowsNode(pod.spec, node) && affinities.every((affinity) => matchesNodeSelector(affinity, node));
}
