// PodTopologySpread's score: the fewer matching pods in a node's domains, the better.

import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import type { Column } from "../../cache/column.ts";
import { MAX_SCORE, type SchedulingContext } from "../../framework/plugin.ts";
import { scratch } from "../../framework/scratch.ts";
import { countedGroups, eligibleDomains, type SpreadRule, spreadRulesOf } from "./spread-rules.ts";

/** What one constraint costs on a node that has its label: `counts[places[slot]] * weight + base`. */
interface Term {
  /** 0 for a node without the label. */
  places: Int32Array;
  counts: Int32Array;
  weight: number;
  base: number;
}

/** Keeps costs within 32 bits. From here up, the least cost scores 100 and any other 99. */
const LARGEST_BASE = 2 ** 26;

const labelledBuffer = scratch();
const seenBuffer = scratch();

/** A node that lacks one of the labels scores 0, and takes no part in the scale. */
function labelledAmong({ cache }: SchedulingContext, keys: string[], slots: Int32Array): Int32Array {
  let left = slots;
  for (const key of keys) {
    const { values: domains, hasZero } = cache.domains(key);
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

function termOf(context: SchedulingContext, rule: SpreadRule, slots: Int32Array): Term {
  const { cache } = context;
  const { topologyKey, maxSkew } = rule.constraint;
  const column = cache.domains(topologyKey);
  const perNode = topologyKey === HOSTNAME_LABEL;
  const weight = Math.log((perNode ? slots.length : countDomains(column, slots)) + 2);
  const base = Math.min(maxSkew - 1, LARGEST_BASE);
  const counting = perNode ? column : eligibleDomains(context, rule);
  const groups = countedGroups(context, rule);
  const isKept = perNode ? column.distinct.length === cache.order.length : counting.largest === column.largest;
  if (groups.length === 1 && isKept) {
    return {
      places: column.values,
      counts: cache.countsOf(groups[0]!, counting).counts,
      weight,
      base,
    };
  }
  const places = perNode ? ownPlaces(column.values) : column.values;
  const counted = perNode ? places : counting.values;
  const counts = new Int32Array((perNode ? places.length : column.largest) + 1);
  for (const group of groups) for (const { slot, count } of cache.presenceOf(group)) counts[counted[slot]!]! += count;
  return { places, counts, weight, base };
}

interface Scale {
  least: number;
  most: number;
}

function costsOf(terms: readonly Term[], slots: Int32Array, costs: Int32Array): Scale {
  const scale = { least: 2 ** 31 - 1, most: 0 };
  for (let at = 0; at < slots.length; at++) {
    let sum = 0;
    for (let position = 0; position < terms.length; position++) {
      const { places, counts, weight, base } = terms[position]!;
      const place = places[slots[at]!]!;
      if (place !== 0) sum += counts[place]! * weight + base;
    }
    costs[at] = sum + 0.5;
    scale.least = Math.min(scale.least, costs[at]!);
    scale.most = Math.max(scale.most, costs[at]!);
  }
  return scale;
}

function normalize(costs: Int32Array, count: number, { least, most }: Scale): void {
  if (most === least) costs.fill(MAX_SCORE, 0, count);
  else for (let at = 0; at < count; at++) costs[at] = (MAX_SCORE * (most + least - costs[at]!)) / most;
}

/** Moves the scores of some of the slots to where those are among them all. */
function spreadOut(scores: Int32Array, some: Int32Array, all: Int32Array): void {
  for (let at = all.length - 1, from = some.length - 1; at >= 0; at--) {
    scores[at] = some[from] === all[at] ? scores[from--]! : 0;
  }
}

export function spreadScore(context: SchedulingContext, slots: Int32Array, scores: Int32Array): Int32Array | undefined {
  const { soft } = spreadRulesOf(context);
  if (soft.length === 0) return undefined;
  const labelled = labelledAmong(context, soft[0]!.requiredKeys, slots);
  const terms = soft.map((rule) => termOf(context, rule, labelled));
  normalize(scores, labelled.length, costsOf(terms, labelled, scores));
  if (labelled.length < slots.length) spreadOut(scores, labelled, slots);
  return scores;
}
