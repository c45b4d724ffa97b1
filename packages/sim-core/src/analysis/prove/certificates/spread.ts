// What a hard spread constraint leaves to a pod, wherever the other pods go.

import { allowsNode, matchesSelector } from "../../../api/selector.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod, TopologySpreadConstraint } from "../../../api/shapes/pod.ts";
import { blockingTaint } from "../../../api/taints.ts";
import { selectorOf } from "../../../scheduler/plugins/pod-topology-spread/spread-rules.ts";
import { own } from "../../../support/json.ts";
import { hardSpreadsOf } from "../../pod-rules.ts";
import { isBarredForGood, type Layout, othersThan, podsOf } from "./layout.ts";
import type { Arrival } from "./movers.ts";

export interface SpreadBounds {
  domainOf(node: Node): string | undefined;
  /** Every domain that may count. The one with the fewest pods always passes, unless domains are lacking. */
  domains: Set<string>;
  lacksDomains: boolean;
  /** Those that pass in every run: at their fullest, against the emptiest that another can be. */
  alwaysOpen: Set<string>;
}

const add = (counts: Map<string, number>, domain: string, count: number) =>
  counts.set(domain, (counts.get(domain) ?? 0) + count);

export function spreadBoundsOf(
  layout: Layout,
  arrival: Arrival,
  pod: Pod,
  constraint: TopologySpreadConstraint,
): SpreadBounds {
  const { topologyKey, maxSkew, minDomains = 1, nodeAffinityPolicy, nodeTaintsPolicy } = constraint;
  const { namespace, labels } = pod.metadata;
  const selector = selectorOf(constraint, labels);
  const matches = ({ metadata }: Pod) => metadata.namespace === namespace && matchesSelector(selector, metadata.labels);
  const domainOf = ({ metadata }: Node) =>
    hardSpreadsOf(pod).every((other) => own(metadata.labels, other.topologyKey) !== undefined)
      ? metadata.labels![topologyKey]
      : undefined;
  const mayCount = (node: Node) =>
    domainOf(node) !== undefined &&
    (nodeAffinityPolicy === "Ignore" || allowsNode(pod.spec, node)) &&
    !(nodeTaintsPolicy === "Honor" && isBarredForGood(node, pod));
  const counting = layout.nodes.filter(mayCount);
  const domains = new Set(counting.map((node) => domainOf(node)!));

  const [most, fewest] = [new Map<string, number>(), new Map<string, number>()];
  for (const other of layout.podsIn(namespace).filter(matches)) {
    const node = layout.nodeOf(other);
    if (!mayCount(node)) continue;
    if (!layout.isReplaced(other)) add(most, domainOf(node)!, 1);
    const alwaysCounts = nodeTaintsPolicy !== "Honor" || !blockingTaint(node, pod.spec.tolerations);
    if (layout.isFixed(other) && alwaysCounts) add(fewest, domainOf(node)!, 1);
  }
  for (const { arrival: other, count } of othersThan(arrival, layout.arrivals)) {
    if (!podsOf(other).some(matches)) continue;
    const reached = counting.filter((node) => layout.reaches(other, node)).map((node) => domainOf(node)!);
    for (const domain of new Set(reached)) add(most, domain, count);
  }

  // Skew is measured from 0 while domains are lacking, and a surge node can be an empty domain of its own.
  const isFromZero = minDomains > 1 || layout.plan.upgrade?.surges;
  const emptiestFirst = [...domains].sort((a, b) => (fewest.get(a) ?? 0) - (fewest.get(b) ?? 0));
  const isAlwaysOpen = (domain: string) => {
    const other = emptiestFirst.find((one) => one !== domain);
    const least = isFromZero ? 0 : other === undefined ? Number.POSITIVE_INFINITY : (fewest.get(other) ?? 0);
    return (most.get(domain) ?? 0) + Number(matches(pod)) - least <= maxSkew;
  };
  return {
    domainOf,
    domains,
    lacksDomains: domains.size < minDomains,
    alwaysOpen: new Set([...domains].filter(isAlwaysOpen)),
  };
}
