// It counts only the pods that it may evict and ignores `minDomains`, so its skew can differ from the scheduler's.

import { allowsNode, matchesSelector } from "../../../api/selector.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod, TopologySpreadConstraint } from "../../../api/shapes/pod.ts";
import { blockingTaint } from "../../../api/taints.ts";
import { take } from "../../../engine/choices/any-order.ts";
import { contentId } from "../../../scheduler/cache/content-id.ts";
import { entryOf, groupBy, sumOf } from "../../../support/collections.ts";
import { canonicalJson, own } from "../../../support/json.ts";
import { type Cycle, isInScope } from "../cycle.ts";
import type { ArgsOf } from "../policy.ts";

type Args = ArgsOf<"RemovePodsViolatingTopologySpreadConstraint">;

/** A constraint, with a pod that carries it. */
interface Constraint {
  constraint: TopologySpreadConstraint;
  carrier: Pod;
}

interface Domain {
  name: string;
  pods: Pod[];
}

const honours = ({ nodeAffinityPolicy, nodeTaintsPolicy }: TopologySpreadConstraint) => ({
  affinity: nodeAffinityPolicy !== "Ignore",
  taints: nodeTaintsPolicy === "Honor",
});

/** The API server has already merged `matchLabelKeys` into each pod's selector. */
function identityOf({ constraint, carrier: { spec } }: Constraint): string {
  const { affinity, taints } = honours(constraint);
  const nodeRules = affinity && [
    spec.nodeSelector,
    spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution,
  ];
  return canonicalJson([
    constraint.maxSkew,
    constraint.topologyKey,
    constraint.labelSelector,
    nodeRules,
    taints && [spec.tolerations],
  ]);
}

function includes({ constraint, carrier: { spec } }: Constraint, node: Node): boolean {
  const { affinity, taints } = honours(constraint);
  return (!affinity || allowsNode(spec, node)) && !(taints && blockingTaint(node, spec.tolerations));
}

/** Pods with the same labels, so that a selector is tried once for all of them. */
type PodsByConstraint = readonly Pod[][];

function domainsOf(cycle: Cycle, rule: Constraint, cohorts: PodsByConstraint): Domain[] {
  const { topologyKey, labelSelector } = rule.constraint;
  const counted = cohorts.filter(([pod]) => matchesSelector(labelSelector, pod!.metadata.labels)).flat();
  const byNode = groupBy(counted, ({ spec }) => spec.nodeName);
  const byDomain = new Map<string, Pod[]>();
  for (const node of cycle.nodes) {
    const [name, here] = [own(node.metadata.labels, topologyKey), byNode.get(node.metadata.name)];
    if (name !== undefined && (here || includes(rule, node))) entryOf(byDomain, name, () => []).push(...(here ?? []));
  }
  return [...byDomain]
    .map(([name, members]) => ({ name, pods: members }))
    .sort((a, b) => a.pods.length - b.pods.length);
}

const isTiedToNodes = ({ spec }: Pod) => spec.nodeSelector !== undefined || spec.affinity?.nodeAffinity !== undefined;

/** Pairs the largest domains with the smallest, working inward. Gives how many leave each place in the sorted list. */
function plannedDepartures(domains: readonly Domain[], mean: number, maxSkew: number): number[] {
  const sizes = domains.map(({ pods }) => pods.length);
  for (let [small, large] = [0, sizes.length - 1]; small < large; ) {
    if (sizes[large]! <= mean) large--;
    const [few, many] = [sizes[small]!, sizes[large]!];
    const moved = Math.ceil(Math.min(many - mean, mean - few, (many - few - maxSkew) / 2));
    if (moved <= 0) small++;
    else [sizes[small], sizes[large]] = [few + moved, many - moved];
  }
  return domains.map(({ pods }, at) => pods.length - sizes[at]!);
}

function rebalance(
  cycle: Cycle,
  rule: Constraint,
  cohorts: PodsByConstraint,
  args: Args,
  reasons: Map<Pod, string>,
): void {
  const { topologyKey, maxSkew } = rule.constraint;
  const domains = domainsOf(cycle, rule, cohorts);
  const skew = (domains.at(-1)?.pods.length ?? 0) - (domains[0]?.pods.length ?? 0);
  if (skew <= maxSkew) return;
  const mean = sumOf(domains, (domain) => domain.pods.length) / domains.length;
  const sparse = new Set(domains.filter((domain) => domain.pods.length < mean).map(({ name }) => name));
  const havens = cycle.nodes.filter(
    (node) => sparse.has(own(node.metadata.labels, topologyKey)!) && includes(rule, node),
  );
  const hasHaven = (pod: Pod) => cycle.view.fitsAnother(pod, havens);
  const rankOf = (pod: Pod) => [Number(!hasHaven(pod)), Number(isTiedToNodes(pod)), -(pod.spec.priority ?? 0)];

  const unpicked = new Set(domains);
  for (const [at, count] of plannedDepartures(domains, mean, maxSkew).entries()) {
    if (count <= 0) continue;
    // Domains of one size are sorted in no fixed order.
    const equals = [...unpicked].filter((domain) => domain.pods.length === domains[at]!.pods.length);
    const domain = cycle.pick(equals, ({ name }) => name);
    unpicked.delete(domain);
    const why = `The skew over ${topologyKey} is ${skew}, above maxSkew ${maxSkew}, and ${domain.name} has too many.`;
    for (const pod of take(cycle.inOrder(domain.pods, rankOf), count)) {
      if ((!args.topologyBalanceNodeFit || hasHaven(pod)) && cycle.passesNodeFit(pod)) reasons.set(pod, why);
    }
  }
}

export function removePodsViolatingTopologySpreadConstraint(cycle: Cycle, args: Args): void {
  const enforced = args.constraints?.length ? args.constraints : ["DoNotSchedule"];
  const all = cycle.nodes.flatMap((node) => cycle.view.podsOn(node));
  const evictable = all.filter((pod) => isInScope(pod, args) && cycle.isEvictable(pod));
  const reasons = new Map<Pod, string>();
  for (const pods of groupBy(evictable, ({ metadata }) => metadata.namespace).values()) {
    const rules = pods
      .flatMap(
        (carrier) => carrier.spec.topologySpreadConstraints?.map((constraint) => ({ constraint, carrier })) ?? [],
      )
      .filter(({ constraint }) => enforced.includes(constraint.whenUnsatisfiable));
    const cohorts = [...groupBy(pods, ({ metadata }) => contentId(metadata.labels)).values()];
    for (const [rule] of groupBy(rules, identityOf).values()) rebalance(cycle, rule!, cohorts, args, reasons);
  }
  cycle.evictAll(reasons, "any");
}
