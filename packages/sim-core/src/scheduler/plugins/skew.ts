import { matchesSelector } from "../../objects/selector.ts";
import type { PodInfo } from "../cluster/cluster.ts";
import type { Subject } from "../plugin.ts";
import { countedPods, eligibleDomains, type SpreadRule } from "./spread-rules.ts";

/** The matching pods in each domain of one spread constraint. */
export class Skew {
  readonly rule: SpreadRule;
  /** By slot: the node's domain, and the same with 0 for the nodes that are left out. */
  readonly domains: Int32Array;
  readonly eligible: Int32Array;
  readonly eligibleCount: number;
  /** By domain. */
  readonly counts: Int32Array;
  /** The most matching pods that a domain may hold for the pod to go there. */
  limit = 0;
  /** What `maxSkew` is measured from. */
  minimum = 0;
  readonly #namespace: string;
  readonly #headroom: number;
  /** How many eligible domains have each count. */
  readonly #histogram = new Map<number, number>();

  constructor(subject: Subject, rule: SpreadRule) {
    const domains = subject.cluster.domains(rule.constraint.topologyKey);
    const eligible = eligibleDomains(subject, rule);
    this.rule = rule;
    this.domains = domains.values;
    this.eligible = eligible.values;
    this.eligibleCount = eligible.distinct;
    this.counts = new Int32Array(domains.largest + 1);
    this.#namespace = subject.group.namespace;
    this.#headroom = rule.constraint.maxSkew - (matchesSelector(rule.selector, subject.group.labels) ? 1 : 0);
    const occupied: number[] = [];
    for (const presences of countedPods(subject, rule)) {
      for (const { slot, count } of presences) {
        const domain = this.eligible[slot]!;
        if (domain === 0) continue;
        if (this.counts[domain] === 0) occupied.push(domain);
        this.counts[domain]! += count;
      }
    }
    this.#tally(0, this.eligibleCount - occupied.length);
    for (const domain of occupied) this.#tally(this.counts[domain]!, 1);
    this.#findMinimum();
  }

  get lacksDomains(): boolean {
    return this.eligibleCount < (this.rule.constraint.minDomains ?? 1);
  }

  /** As upstream, this counts terminating pods too. */
  update({ group }: PodInfo, slot: number, sign: 1 | -1): void {
    const domain = this.eligible[slot]!;
    if (domain === 0 || group.namespace !== this.#namespace) return;
    if (!matchesSelector(this.rule.selector, group.labels)) return;
    this.#tally(this.counts[domain]!, -1);
    this.counts[domain]! += sign;
    this.#tally(this.counts[domain]!, 1);
    this.#findMinimum();
  }

  #tally(count: number, change: number): void {
    const domains = (this.#histogram.get(count) ?? 0) + change;
    if (domains > 0) this.#histogram.set(count, domains);
    else this.#histogram.delete(count);
  }

  #findMinimum(): void {
    this.minimum = this.lacksDomains ? 0 : Math.min(...this.#histogram.keys());
    this.limit = this.minimum + this.#headroom;
  }
}
