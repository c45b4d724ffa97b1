// PodTopologySpread's score: the fewer matching pods in a node's domains, the better.
import { memoByIdentity } from "../../objects/memo.ts";
import { HOSTNAME_LABEL } from "../../objects/well-known.ts";
import type { Column } from "../cluster/column.ts";
import { MAX_SCORE, type Subject } from "../plugin.ts";
import { scratch } from "../scratch.ts";
import { countedGroups, eligibleDomains, type SpreadRule, spreadRulesOf } from "./spread-rules.ts";

/** What one constraint costs on a node that has its label: `counts[places[slot]] * weight + base`. */
interface Term {
  /** 0 for a node without the label. */
  places: Int32Array;
  counts: Int32Array;
  weight: number;
  base: number;
}

const labelledBuffer = scratch(Int32Array);
const sumsBuffer = scratch(Float64Array);
const seenBuffer = scratch(Int32Array);

/** A node that lacks one of the labels scores 0, and takes no part in the scale. */
function labelledAmong({ cluster }: Subject, keys: string[], slots: Int32Array): Int32Array {
  let left = slots;
  for (const key of keys) {
    const { values: domains, hasZero } = cluster.domains(key);
    if (!hasZero) continue;
    const kept = labelledBuffer(slots.length);
    let count = 0;
    for (let at = 0; at < left.length; at++) if (domains[left[at]!] !== 0) kept[count++] = left[at]!;
    left = kept.subarray(0, count);
  }
  return left;
}

function countDomains({ values: domains, largest, hasZero }: Column, slots: Int32Array): number {
  const seen = seenBuffer(largest + 1).fill(0, 0, largest + 1);
  const most = hasZero ? largest + 1 : largest;
  let count = 0;
  for (let at = 0; at < slots.length && count < most; at++) {
    const domain = domains[slots[at]!]!;
    if (seen[domain] === 0) count++;
    seen[domain] = 1;
  }
  return count;
}

/** By hostname only a node's own pods count, even if another node has the same label. */
const ownPlaces = memoByIdentity((domains: Int32Array) => domains.map((domain, slot) => domain && slot + 1));

function termOf(subject: Subject, rule: SpreadRule, slots: Int32Array): Term {
  const { cluster } = subject;
  const { topologyKey, maxSkew } = rule.constraint;
  const column = cluster.domains(topologyKey);
  const perNode = topologyKey === HOSTNAME_LABEL;
  const weight = Math.log((perNode ? slots.length : countDomains(column, slots)) + 2);
  const base = maxSkew - 1;
  const counting = perNode ? column : eligibleDomains(subject, rule);
  const groups = countedGroups(subject, rule);
  const isKept = perNode ? column.distinct.length === cluster.order.length : counting.largest === column.largest;
  if (groups.length === 1 && isKept) {
    return { places: column.values, counts: cluster.countsOf(groups[0]!, counting).counts, weight, base };
  }
  const places = perNode ? ownPlaces(column.values) : column.values;
  const counted = perNode ? places : counting.values;
  const counts = new Int32Array((perNode ? places.length : column.largest) + 1);
  for (const group of groups) for (const { slot, count } of cluster.presenceOf(group)) counts[counted[slot]!]! += count;
  return { places, counts, weight, base };
}

const costOf = (place: number, counts: Int32Array, weight: number, base: number) =>
  place === 0 ? 0 : counts[place]! * weight + base;

function sumsOf(terms: readonly Term[], slots: Int32Array): Float64Array {
  const sums = sumsBuffer(slots.length).fill(0, 0, slots.length);
  for (const { places, counts, weight, base } of terms) {
    for (let at = 0; at < slots.length; at++) sums[at]! += costOf(places[slots[at]!]!, counts, weight, base);
  }
  return sums;
}

/** Nearly every pod has one or two constraints, so the last two are added in the pass that finds the scale. */
function scoreBy(earlier: Float64Array | undefined, one: Term, two: Term, slots: Int32Array, scores: Int32Array): void {
  const { places, counts, weight, base } = one;
  const { places: places2, counts: counts2, weight: weight2, base: base2 } = two;
  const end = slots.length;
  let least = 2 ** 29;
  let most = 0;
  for (let at = 0; at < end; at++) {
    const slot = slots[at]!;
    const sum = (earlier ? earlier[at]! : 0) + costOf(places[slot]!, counts, weight, base);
    const cost = (sum + costOf(places2[slot]!, counts2, weight2, base2) + 0.5) | 0;
    scores[at] = cost;
    if (cost < least) least = cost;
    if (cost > most) most = cost;
  }
  normalize(scores, end, least, most);
}

function normalize(costs: Int32Array, count: number, least: number, most: number): void {
  if (most === 0) costs.fill(MAX_SCORE, 0, count);
  else for (let at = 0; at < count; at++) costs[at] = (MAX_SCORE * (most + least - costs[at]!)) / most;
}

/** Moves the scores of some of the slots to where those are among them all. */
function spreadOut(scores: Int32Array, some: Int32Array, all: Int32Array): void {
  for (let at = all.length - 1, from = some.length - 1; at >= 0; at--) {
    scores[at] = some[from] === all[at] ? scores[from--]! : 0;
  }
}

export function spreadScore(subject: Subject, slots: Int32Array, scores: Int32Array): Int32Array | undefined {
  const { soft } = spreadRulesOf(subject);
  if (soft.length === 0) return undefined;
  const labelled = labelledAmong(subject, soft[0]!.requiredKeys, slots);
  const terms = soft.map((rule) => termOf(subject, rule, labelled));
  const last = terms.pop()!;
  const beforeLast = terms.pop() ?? { places: last.places, counts: last.counts, weight: 0, base: 0 };
  scoreBy(terms.length > 0 ? sumsOf(terms, labelled) : undefined, beforeLast, last, labelled, scores);
  if (labelled.length < slots.length) spreadOut(scores, labelled, slots);
  return scores;
}
