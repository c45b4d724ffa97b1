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
  /** At any moment, all the domains of one of these sets pass: the emptiest, and those that are surely close to it. */
  passing: Set<string>[];
  /** Those that pass in every run: at their fullest, against the emptiest that another can be. */
  alwaysOpen: Set<string>;
}

/** With more, as by host name, each domain is a case by itself: comparing all with all would cost their square. */
const MOST_DOMAINS = 100;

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

  const alwaysCounts = (node: Node) => nodeTaintsPolicy !== "Honor" || !blockingTaint(node, pod.spec.tolerations);
  const [most, fewest] = [new Map<string, number>(), new Map<string, number>()];
  for (const other of layout.podsIn(namespace).filter(matches)) {
    const node = layout.nodeOf(other);
    if (!mayCount(node)) continue;
    if (!layout.isReplaced(other) && !layout.isSucceeded(other)) add(most, domainOf(node)!, 1);
    if (layout.isFixed(other) && alwaysCounts(node)) add(fewest, domainOf(node)!, 1);
  }
  for (const { arrival: other, count } of othersThan(arrival, layout.arrivals)) {
    if (![...podsOf(other), ...other.succeeds].some(matches)) continue;
    const homes = new Set(other.succeeds.map((one) => layout.nodeOf(one)));
    const reached = counting
      .filter((node) => homes.has(node) || layout.reaches(other, node))
      .map((node) => domainOf(node)!);
    for (const domain of new Set(reached)) add(most, domain, count);
  }

  // Skew is measured from 0 while domains are lacking, and a surge node can be an empty domain of its own.
  const isFromZero = minDomains > 1 || layout.plan.upgrade?.surges;
  const emptiestFirst = [...domains].sort((a, b) => (fewest.get(a) ?? 0) - (fewest.get(b) ?? 0));
  const passesBeside = (domain: string, least: number) =>
    (most.get(domain) ?? 0) + Number(matches(pod)) - least <= maxSkew;
  const isAlwaysOpen = (domain: string) => {
    const other = emptiestFirst.find((one) => one !== domain);
    const least = isFromZero ? 0 : other === undefined ? Number.POSITIVE_INFINITY : (fewest.get(other) ?? 0);
    return passesBeside(domain, least);
  };

  // A domain that counts in every run, and can hold only so many, keeps any fuller one from being the emptiest.
  const lasting = counting.filter((node) => layout.staysInService(node) && alwaysCounts(node));
  const ceiling = lasting.reduce((least, node) => Math.min(least, most.get(domainOf(node)!) ?? 0), Infinity);
  const passingWith = (emptiest: string) =>
    new Set([...domains].filter((one) => one === emptiest || passesBeside(one, fewest.get(emptiest) ?? 0)));
  const passing =
    isFromZero || domains.size > MOST_DOMAINS
      ? [...domains].map((domain) => new Set([domain]))
      : [...domains].filter((domain) => (fewest.get(domain) ?? 0) <= ceiling).map(passingWith);
  return {
    domainOf,
    passing: domains.size < minDomains ? [new Set()] : passing,
    alwaysOpen: new Set([...domains].filter(isAlwaysOpen)),
  };
}
