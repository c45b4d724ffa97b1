import { matchesSelector } from "../../../api/selector.ts";
import type { Column } from "../../cache/column.ts";
import { contentId } from "../../cache/content-id.ts";
import { addTo, type DomainCounts } from "../../cache/domain-counts.ts";
import type { PodInfo } from "../../cache/scheduler-cache.ts";
import type { SchedulingContext } from "../../framework/plugin.ts";
import { countedGroups, eligibleDomains, type SpreadRule } from "./spread-rules.ts";

const FEW_DOMAINS = 16;

function matchingPods(context: SchedulingContext, rule: SpreadRule, domains: Column, eligible: Column) {
  const { cache } = context;
  const groups = countedGroups(context, rule);
  if (groups.length === 1 && eligible.largest === domains.largest) return cache.countsOf(groups[0]!, eligible);
  const counted: DomainCounts = { domains: eligible.values, counts: new Int32Array(domains.largest + 1), total: 0 };
  for (const group of groups) {
    // With few domains, adding up the group's running counts costs less than a look at each of its nodes.
    if (eligible.largest < FEW_DOMAINS) {
      const { counts, total } = cache.countsOf(group, eligible);
      for (let domain = 1; domain < counts.length; domain++) counted.counts[domain]! += counts[domain]!;
      counted.total += total;
    } else for (const { slot, count } of cache.presenceOf(group)) addTo(counted, slot, count);
  }
  return counted;
}

/** The matching pods in each domain of one spread constraint. */
export class Skew {
  readonly rule: SpreadRule;
  /** By slot: the node's domain, and the same with 0 for the nodes that are left out. */
  readonly domains: Int32Array;
  readonly eligible: Int32Array;
  readonly eligibleCount: number;
  /** By domain. Until the first `update`, they may be the cluster's own. */
  counts: Int32Array;
  /** The most matching pods that a domain may hold for the pod to go there. */
  limit = 0;
  /** What `maxSkew` is measured from. */
  minimum = 0;
  readonly #eligibleDomains: readonly number[];
  readonly #namespace: string;
  readonly #headroom: number;
  /** How many eligible domains have each count, from the first `update` on. */
  #histogram: Map<number, number> | undefined;

  constructor(context: SchedulingContext, rule: SpreadRule) {
    const domains = context.cache.domains(rule.constraint.topologyKey);
    const eligible = eligibleDomains(context, rule);
    const { counts, total } = matchingPods(context, rule, domains, eligible);
    this.rule = rule;
    this.domains = domains.values;
    this.eligible = eligible.values;
    this.eligibleCount = eligible.distinct.length;
    this.counts = counts;
    this.#eligibleDomains = eligible.distinct;
    this.#namespace = context.group.namespace;
    this.#headroom = rule.constraint.maxSkew - (matchesSelector(rule.selector, context.group.labels) ? 1 : 0);
    let least = total < this.eligibleCount ? 0 : total;
    for (let at = 0; at < this.eligibleCount && least > 0; at++)
      least = Math.min(least, counts[eligible.distinct[at]!]!);
    this.#measureFrom(least);
  }

  get lacksDomains(): boolean {
    return this.eligibleCount < (this.rule.constraint.minDomains ?? 1);
  }

  /** Of the empty domains only two can matter: `update` fills one, and another keeps the minimum at 0. */
  get basis(): string {
    const { counts, rule } = this;
    const filled = this.#eligibleDomains.filter((domain) => counts[domain]! > 0);
    const empty = Math.min(2, this.eligibleCount - filled.length);
    const held = filled.map((domain) => `${domain}:${counts[domain]}`);
    return `${contentId(rule.selector)} ${this.lacksDomains} ${empty} ${held.join(" ")}`;
  }

  /** As upstream, this counts terminating pods too. */
  update({ group }: PodInfo, slot: number, sign: 1 | -1): void {
    const domain = this.eligible[slot]!;
    if (domain === 0 || group.namespace !== this.#namespace) return;
    if (!matchesSelector(this.rule.selector, group.labels)) return;
    if (!this.#histogram) {
      this.counts = this.counts.slice();
      this.#histogram = new Map();
      for (const other of this.#eligibleDomains) tally(this.#histogram, this.counts[other]!, 1);
    }
    tally(this.#histogram, this.counts[domain]!, -1);
    this.counts[domain]! += sign;
    tally(this.#histogram, this.counts[domain]!, 1);
    this.#measureFrom(Math.min(...this.#histogram.keys()));
  }

  #measureFrom(least: number): void {
    this.minimum = this.lacksDomains ? 0 : least;
    this.limit = this.minimum + this.#headroom;
  }
}

function tally(histogram: Map<number, number>, count: number, change: number): void {
  const domains = (histogram.get(count) ?? 0) + change;
  if (domains > 0) histogram.set(count, domains);
  else histogram.delete(count);
}
