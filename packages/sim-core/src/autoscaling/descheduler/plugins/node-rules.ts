// The plugins that evict a pod which its node no longer suits.

import { allowsNode, matchesNodeTerm } from "../../../api/selector.ts";
import type { Node, Taint } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { formatTaint, isTolerated } from "../../../api/taints.ts";
import { sumOf } from "../../../support/collections.ts";
import { type Cycle, isInScope } from "../cycle.ts";
import type { ArgsOf, PluginScope } from "../policy.ts";

function evictViolators(
  cycle: Cycle,
  scope: PluginScope,
  violationOf: (pod: Pod, node: Node) => string | undefined,
): void {
  const reasons = new Map<Pod, string>();
  for (const node of cycle.nodes) {
    for (const pod of cycle.view.podsOn(node)) {
      const why = isInScope(pod, scope) && violationOf(pod, node);
      if (why && cycle.isEvictable(pod) && cycle.passesNodeFit(pod)) reasons.set(pod, why);
    }
  }
  cycle.evictAll(reasons);
}

export function removePodsViolatingNodeTaints(cycle: Cycle, args: ArgsOf<"RemovePodsViolatingNodeTaints">): void {
  const isListed = (list: string[], { key, value }: Taint) => list.includes(key) || list.includes(`${key}=${value}`);
  const counts = (taint: Taint) =>
    (taint.effect === "NoSchedule" || (taint.effect === "PreferNoSchedule" && args.includePreferNoSchedule)) &&
    !isListed(args.excludedTaints ?? [], taint) &&
    isListed(args.includedTaints ?? [taint.key], taint);
  evictViolators(cycle, args, (pod, node) => {
    const taint = node.spec.taints?.find((found) => counts(found) && !isTolerated(found, pod.spec.tolerations));
    return taint && `It does not tolerate ${formatTaint(taint)} on ${node.metadata.name}.`;
  });
}

export function removePodsViolatingNodeAffinity(cycle: Cycle, args: ArgsOf<"RemovePodsViolatingNodeAffinity">): void {
  const fitsSomewhere = (pod: Pod) => cycle.nodes.some((node) => cycle.view.fits(pod, node));

  function required(pod: Pod, node: Node): string | undefined {
    const hasRule = pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
    if (!hasRule || allowsNode(pod.spec, node) || !fitsSomewhere(pod)) return undefined;
    return `${node.metadata.name} no longer matches its required node affinity.`;
  }

  // The node that it prefers need not be one that it fits, so it can come straight back.
  function preferred(pod: Pod, node: Node): string | undefined {
    const terms = pod.spec.affinity?.nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution;
    if (!terms) return undefined;
    const weightOf = (other: Node) =>
      sumOf(terms, (term) => (matchesNodeTerm(term.preference, other) ? term.weight : 0));
    const present = weightOf(node);
    if (!cycle.nodes.some((other) => weightOf(other) > present) || !fitsSomewhere(pod)) return undefined;
    return `Its node affinity prefers another node to ${node.metadata.name}.`;
  }

  for (const type of args.nodeAffinityType)
    evictViolators(cycle, args, type.startsWith("required") ? required : preferred);
}
