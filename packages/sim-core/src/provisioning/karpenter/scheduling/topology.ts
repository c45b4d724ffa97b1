// Counts pods by domain during one simulation, and says in which domains the next pod may go.

import type { Taint } from "../../../api/shapes/node.ts";
import type { Pod, PodSpec } from "../../../api/shapes/pod.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import type { World } from "../../../engine/world.ts";
import { entryOf } from "../../../support/collections.ts";
import type { ClusterState, StateNode } from "./cluster-state.ts";
import { onlyValueOf, type Requirements } from "./requirements.ts";
import { type TopologyRule, topologyRulesOf } from "./topology-rules.ts";

/** A rule as it bears on one pod. */
export interface Constraint {
  rule: TopologyRule;
  counts: ReadonlyMap<string, number>;
  selectsItself: boolean;
  /** The pod's required node affinity. */
  wanted: Requirements;
}

const domainsWhere = ({ counts }: Constraint, holds: (domain: string, count: number) => boolean): string[] =>
  [...counts].flatMap(([domain, count]) => (holds(domain, count) ? domain : []));

/** A pod that must be beside its like may go anywhere while none of them is placed. */
const isFirstOfItsKind = (constraint: Constraint): boolean =>
  constraint.selectsItself &&
  domainsWhere(constraint, (domain, count) => count > 0 && constraint.wanted.allows(constraint.rule.key, domain))
    .length === 0;

/** A new node is always a domain with no pods, so a spread by hostname measures from 0. */
export function allowsHost(constraint: Constraint, hostname: string): boolean {
  const { rule, counts, selectsItself } = constraint;
  const count = counts.get(hostname) ?? 0;
  if (rule.type === "topology spread") return count + Number(selectsItself) <= rule.maxSkew;
  return rule.type === "pod affinity" ? count > 0 || isFirstOfItsKind(constraint) : count === 0;
}

function emptiestDomains(constraint: Constraint, node: Requirements): string[] {
  const { rule, counts, selectsItself, wanted } = constraint;
  const fewestIn = (domains: string[]) => Math.min(...domains.map((domain) => counts.get(domain)!));
  const eligible = domainsWhere(constraint, (domain) => wanted.allows(rule.key, domain));
  const most = (eligible.length < rule.minDomains ? 0 : fewestIn(eligible)) + rule.maxSkew - Number(selectsItself);
  const allowed = domainsWhere(constraint, (domain, count) => count <= most && node.allows(rule.key, domain));
  const fewest = fewestIn(allowed);
  return allowed.filter((domain) => counts.get(domain) === fewest);
}

/** The sets of domains to which the rule could narrow the node. Upstream takes one of them at random. */
export function domainOptions(constraint: Constraint, node: Requirements, chooser: Pick<World, "choose">): string[][] {
  const { rule, wanted } = constraint;
  if (rule.type === "topology spread")
    return emptiestDomains(constraint, node)
      .sort()
      .map((domain) => [domain]);
  const eligible = domainsWhere(constraint, (domain) => wanted.allows(rule.key, domain)).sort();
  const open = eligible.filter((domain) => node.allows(rule.key, domain));
  const suitable = open.filter((domain) => constraint.counts.get(domain)! > 0 === (rule.type === "pod affinity"));
  if (suitable.length > 0) return [suitable];
  if (rule.type !== "pod affinity" || !isFirstOfItsKind(constraint)) return [];
  // Upstream draws twice, and so may leave the node two domains.
  const second = open.length > 1 ? [chooser.choose("tie", `second ${rule.key}`, eligible, String)] : [];
  return open.map((domain) => [...new Set([domain, ...second])]);
}

export class Topology {
  readonly #rules: ReturnType<typeof topologyRulesOf>;
  readonly #moving: ReadonlySet<Pod>;
  readonly #nodes: ReadonlySet<StateNode>;
  readonly #owned = new Set<TopologyRule>();
  readonly #counts = new Map<TopologyRule, Map<string, number>>();
  readonly #inverses: TopologyRule[];

  /** `moving` are the pods to place, each with the spec that it starts from, and `nodes` those that may take them. */
  constructor(state: ClusterState, moving: ReadonlyMap<Pod, PodSpec>, nodes: readonly StateNode[]) {
    this.#rules = topologyRulesOf(state);
    this.#moving = new Set(moving.keys());
    this.#nodes = new Set(nodes);
    for (const [pod, spec] of moving) {
      for (const rule of this.#rules.ownedBy(pod, spec)) this.#owned.add(rule);
      this.#rules.inversesOf(pod);
    }
    this.#inverses = this.#rules.inverses();
  }

  constraintsOn(pod: Pod, spec: PodSpec, wanted: Requirements): Constraint[] {
    const owned = this.#rules.ownedBy(pod, spec);
    for (const rule of owned) this.#owned.add(rule);
    return [...owned, ...this.#inverses.filter((rule) => rule.selects(pod))].map((rule) => {
      return { rule, counts: this.#countsOf(rule), selectsItself: rule.selects(pod), wanted };
    });
  }

  record(pod: Pod, taints: readonly Taint[], node: Requirements): void {
    const counting = [...this.#owned].filter((rule) => rule.selects(pod) && rule.covers(taints, node));
    for (const rule of [...counting, ...this.#rules.inversesOf(pod)]) {
      const domains = node.get(rule.key);
      // Anti-affinity blocks every domain that the node may still land in; the others wait until that is known.
      if (!domains || domains.complement || (rule.type !== "pod anti-affinity" && !onlyValueOf(domains))) continue;
      const counts = this.#countsOf(rule);
      for (const domain of domains.values) counts.set(domain, (counts.get(domain) ?? 0) + 1);
    }
  }

  #countsOf(rule: TopologyRule): Map<string, number> {
    return entryOf(this.#counts, rule, () => {
      const counts = new Map<string, number>();
      if (rule.key !== HOSTNAME_LABEL) {
        for (const domain of rule.poolDomains()) counts.set(domain, 0);
        for (const [domain, nodes] of rule.nodesByDomain())
          if (domain !== undefined && nodes.some((node) => this.#nodes.has(node))) counts.set(domain, 0);
      }
      for (const { pod, domain } of rule.placed())
        if (!this.#moving.has(pod)) counts.set(domain, (counts.get(domain) ?? 0) + 1);
      return counts;
    });
  }
}
