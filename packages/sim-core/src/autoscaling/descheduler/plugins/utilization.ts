// The two plugins that move pods by how much of each node is requested: one evens the nodes out, the other packs them.

import type { Amounts } from "../../../api/pod/resources.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { isTolerated } from "../../../api/taints.ts";
import { sumOf } from "../../../support/collections.ts";
import { own } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { capacityOf, usageOfSpec } from "../cluster-view.ts";
import { type Cycle, isInScope, leastImportantFirst } from "../cycle.ts";
import type { ArgsOf } from "../policy.ts";

type Percentages = Record<string, number>;

const amountIn = (amounts: Readonly<Amounts>, resource: string) => own(amounts, resource) ?? 0;

function percentOf({ view }: Cycle, node: Node, resource: string): number {
  const capacity = amountIn(capacityOf(node), resource);
  return capacity > 0 ? (amountIn(view.usageOf(node), resource) / capacity) * 100 : 0;
}

const isAtMost = (cycle: Cycle, node: Node, thresholds: Percentages) =>
  Object.entries(thresholds).every(([resource, percent]) => percentOf(cycle, node, resource) <= percent);

/** Upstream first counts, so one toleration of everything does not do for a node with many taints. */
const tolerates = ({ spec: { tolerations = [] } }: Pod, { spec: { taints = [] } }: Node) =>
  tolerations.length >= taints.length && taints.every((taint) => isTolerated(taint, tolerations));

interface Move {
  sources: Node[];
  destinations: Node[];
  /** How full a destination may get; 100 for a resource that is not listed. */
  ceilings: Percentages;
  /** Whether sources are relieved down to the ceilings, fullest first, or emptied, emptiest first. */
  aim: "relieve" | "empty";
  excludedNamespaces: string[] | undefined;
  mostPerNode?: number;
  mayMove?(pod: Pod): boolean;
}

function movePods(cycle: Cycle, move: Move): void {
  const { sources, destinations, ceilings, aim, mostPerNode = Number.POSITIVE_INFINITY } = move;
  const resources = [...new Set(["cpu", "memory", "pods", ...Object.keys(ceilings)])];
  const spareOn = (node: Node, resource: string) => {
    const [capacity, percent] = [amountIn(capacityOf(node), resource), own(ceilings, resource)];
    const ceiling = percent === undefined ? capacity : Math.trunc(percent * 0.01 * capacity);
    return ceiling - amountIn(cycle.view.usageOf(node), resource);
  };
  // The room is pooled, so a pod may be evicted although no single destination could take it.
  let room = resources.map((resource) => sumOf(destinations, (node) => spareOn(node, resource)));
  const hasRoom = () => room.every((amount) => amount > 0);

  const isCandidate = (pod: Pod) =>
    (move.mayMove?.(pod) ?? true) &&
    isInScope(pod, { namespaces: { exclude: move.excludedNamespaces } }) &&
    destinations.some((node) => tolerates(pod, node)) &&
    cycle.isEvictable(pod) &&
    cycle.passesNodeFit(pod);
  const candidates = new Map(sources.map((node) => [node, cycle.view.podsOn(node).filter(isCandidate)]));

  function relieve(node: Node): void {
    const shares = Object.keys(ceilings).map(
      (resource) => `${Math.round(percentOf(cycle, node, resource))}% of ${resource}`,
    );
    const why = `${node.metadata.name} counts as ${aim === "relieve" ? "overused" : "underused"}, with ${listed(shares)} requested.`;
    let [spare, evicted] = [resources.map((resource) => spareOn(node, resource)), 0];
    const isDone = () =>
      !hasRoom() || evicted >= mostPerNode || (aim === "relieve" && spare.every((amount) => amount >= 0));
    if (isDone()) return;
    for (const pod of cycle.inOrder(candidates.get(node)!, leastImportantFirst)) {
      if (!cycle.evict(pod, why)) continue;
      const freed = resources.map((resource) => amountIn(usageOfSpec(pod.spec), resource));
      room = room.map((amount, at) => amount - freed[at]!);
      spare = spare.map((amount, at) => amount + freed[at]!);
      evicted++;
      if (isDone()) return;
    }
  }

  // Millicores, bytes and pods are added as they are, so memory decides.
  const bulkOf = (node: Node) => sumOf(resources, (resource) => amountIn(cycle.view.usageOf(node), resource));
  const withCandidates = sources.filter((node) => candidates.get(node)!.length > 0);
  for (const node of cycle.inOrder(withCandidates, (source) => [(aim === "relieve" ? -1 : 1) * bulkOf(source)])) {
    relieve(node);
    if (!hasRoom()) return;
  }
}

export function lowNodeUtilization(cycle: Cycle, args: ArgsOf<"LowNodeUtilization">): void {
  const { nodes } = cycle;
  const absolute = (given: Percentages, sign: number): Percentages => {
    const offset = ([resource, percent]: [string, number]) => {
      const mean = sumOf(nodes, (node) => percentOf(cycle, node, resource)) / nodes.length;
      return [resource, Math.min(100, Math.max(0, mean + sign * percent))];
    };
    return args.useDeviationThresholds ? Object.fromEntries(Object.entries(given).map(offset)) : given;
  };
  const [low, high] = [absolute(args.thresholds, -1), absolute(args.targetThresholds, 1)];
  const destinations = nodes.filter((node) => !node.spec.unschedulable && isAtMost(cycle, node, low));
  if (destinations.length <= args.numberOfNodes) return;
  movePods(cycle, {
    sources: nodes.filter((node) => !isAtMost(cycle, node, high)),
    destinations,
    ceilings: high,
    aim: "relieve",
    excludedNamespaces: args.evictableNamespaces?.exclude,
    mostPerNode: args.evictionLimits?.node,
  });
}

export function highNodeUtilization(cycle: Cycle, args: ArgsOf<"HighNodeUtilization">): void {
  const isUnderused = (node: Node) => isAtMost(cycle, node, args.thresholds);
  const sources = cycle.nodes.filter(isUnderused);
  if (sources.length <= args.numberOfNodes) return;
  const listedResources = Object.keys(args.thresholds);
  const requestsListed = ({ spec }: Pod) =>
    listedResources.some((name) => name !== "pods" && own(usageOfSpec(spec), name));
  movePods(cycle, {
    sources,
    destinations: cycle.nodes.filter((node) => !node.spec.unschedulable && !isUnderused(node)),
    ceilings: Object.fromEntries(listedResources.map((resource) => [resource, 100])),
    aim: "empty",
    excludedNamespaces: args.evictableNamespaces?.exclude,
    mayMove: args.evictionModes?.length ? requestsListed : undefined,
  });
}
