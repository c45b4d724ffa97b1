// Which pod of a group leads, by CloudNativePG's rules. A handover takes no time.

import { withMetadata } from "../../api/edits.ts";
import { isServing } from "../../api/pod/state.ts";
import { nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { deepEqual } from "../../support/json.ts";
import { because } from "../owned/pod-control.ts";
import { hasRole } from "./pod-group.ts";
import type { PrimaryRule } from "./rendering.ts";

const DRAIN_TAINTS = new Set([
  "node.kubernetes.io/unschedulable",
  "ToBeDeletedByClusterAutoscaler",
  "karpenter.sh/disrupted",
  "karpenter.sh/disruption",
]);

export const isBeingDrained = (node: Node | undefined): boolean =>
  Boolean(node?.spec.unschedulable || node?.spec.taints?.some(({ key }) => DRAIN_TAINTS.has(key)));

const isOnDrainedNode = ({ store }: World, { spec }: Pod) => isBeingDrained(store.get<Node>(nodeRef(spec.nodeName!)));

export const primaryAmong = (pods: readonly (Pod | undefined)[], rule: PrimaryRule): Pod | undefined =>
  pods.find((pod) => pod && hasRole(pod, rule.labels));

/** One of the candidates takes over. Which is furthest ahead is not known. */
export function promote(world: World, owner: Ref, rule: PrimaryRule, candidates: readonly Pod[], why: string): void {
  if (candidates.length === 0) return;
  const chosen = world.choose("tie", owner, candidates, ({ metadata }) => metadata.name);
  const message = `${chosen.metadata.name} becomes the primary: ${why}`;
  because(world, { type: "Normal", reason: "PrimaryChanged", object: owner, message }, () => {
    for (const pod of world.store.childrenOf<Pod>(owner, "Pod")) {
      const labels = { ...pod.metadata.labels, ...(refOf(pod) === refOf(chosen) ? rule.labels : rule.replicaLabels) };
      if (!deepEqual(labels, pod.metadata.labels)) world.write(withMetadata(pod, { labels }));
    }
  });
}

/** `pods` has a hole for each member that has none. */
export function keepPrimary(world: World, owner: Ref, rule: PrimaryRule, pods: readonly (Pod | undefined)[]): void {
  const primary = primaryAmong(pods, rule);
  const ready = pods.filter((pod): pod is Pod => pod !== undefined && pod !== primary && isServing(pod));
  if (!primary || !isServing(primary)) promote(world, owner, rule, ready, "no primary is Ready");
  else if (isOnDrainedNode(world, primary)) {
    // The replicas leave the node first, and all must be back.
    const elsewhere = ready.filter(({ spec }) => spec.nodeName !== primary.spec.nodeName);
    const candidates =
      elsewhere.length === pods.length - 1 ? elsewhere.filter((pod) => !isOnDrainedNode(world, pod)) : [];
    promote(world, owner, rule, candidates, `${primary.metadata.name} is on a node that is being drained`);
  }
}
