// PodTopologySpread's score: the fewer matching pods in a node's domains, the better.
import { HOSTNAME_LABEL } from "../../objects/well-known.ts";
import type { Column } from "../cluster/column.ts";
import { MAX_SCORE, type Subject } from "../plugin.ts";
import { scratch } from "../scratch.ts";
import { countedGroups, eligibleDomains, type SpreadRule, spreadRulesOf } from "./spread-rules.ts";

/** Given to a node that lacks a label, whose cost then stays negative: it scores 0 and takes no part in the scale. */
const IGNORED = -(2 ** 30);

const costsBuffer = scratch(Float64Array);
const countsBuffer = scratch(Int32Array);
const seenBuffer = scratch(Int32Array);

/** Returns how many nodes are left. */
function ignoreUnlabelled({ cluster }: Subject, keys: string[], slots: Int32Array, costs: Float64Array): number {
  let left = slots.length;
  for (const key of keys) {
    const { values: domains, hasZero } = cluster.domains(key);
    if (!hasZero) continue;
    for (let at = 0; at < slots.length; at++) {
      if (domains[slots[at]!] !== 0 || costs[at] === IGNORED) continue;
      costs[at] = IGNORED;
      left--;
    }
  }
  return left;
}

function countDomains({ values: domains, largest, hasZero }: Column, slots: Int32Array, costs: Float64Array): number {
  const seen = seenBuffer(largest + 1);
  const most = hasZero ? largest + 1 : largest;
  let count = 0;
  for (let at = 0; at < slots.length && count < most; at++) {
    const domain = domains[slots[at]!]!;
    if (seen[domain] !== 0 || costs[at]! < 0) continue;
    seen[domain] = 1;
    count++;
  }
  return count;
}

/** The matching pods by domain; or by slot, since by hostname only the node's own count, whatever its label says. */
function matchingPods(subject: Subject, rule: SpreadRule, column: Column): { counts: Int32Array; isBySlot: boolean } {
  const { cluster } = subject;
  const perNode = rule.constraint.topologyKey === HOSTNAME_LABEL;
  const counting = perNode ? column : eligibleDomains(subject, rule);
  const groups = countedGroups(subject, rule);
  const isKept = perNode ? column.distinct === cluster.order.length : counting.largest === column.largest;
  if (groups.length === 1 && isKept) return { counts: cluster.countsOf(groups[0]!, counting).counts, isBySlot: false };
  const counts = countsBuffer(perNode ? column.values.length : column.largest + 1);
  for (const group of groups) {
    for (const { slot, count } of cluster.presenceOf(group)) counts[perNode ? slot : counting.values[slot]!]! += count;
  }
  return { counts, isBySlot: perNode };
}

function addCosts(subject: Subject, rule: SpreadRule, slots: Int32Array, costs: Float64Array, nodeCount: number): void {
  const { topologyKey, maxSkew } = rule.constraint;
  const column = subject.cluster.domains(topologyKey);
  const domains = column.values;
  const { counts, isBySlot } = matchingPods(subject, rule, column);
  const weight = Math.log((topologyKey === HOSTNAME_LABEL ? nodeCount : countDomains(column, slots, costs)) + 2);
  const base = maxSkew - 1;
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at]!;
    const domain = domains[slot]!;
    if (domain !== 0) costs[at]! += counts[isBySlot ? slot : domain]! * weight + base;
  }
}

function normalize(costs: Float64Array, count: number, scores: Int32Array): Int32Array {
  let least = 2 ** 29;
  let most = 0;
  for (let at = 0; at < count; at++) {
    const cost = (costs[at]! + 0.5) | 0;
    scores[at] = cost;
    if (cost < least && cost >= 0) least = cost;
    if (cost > most) most = cost;
  }
  for (let at = 0; at < count; at++) {
    const cost = scores[at]!;
    // Each branch gives an integer, or V8 would allocate a number for every node.
    scores[at] = cost < 0 ? 0 : cost === least ? MAX_SCORE : ((MAX_SCORE * (most + least - cost)) / most) | 0;
  }
  return scores;
}

export function spreadScore(subject: Subject, slots: Int32Array, scores: Int32Array): Int32Array | undefined {
  const { soft } = spreadRulesOf(subject);
  if (soft.length === 0) return undefined;
  const costs = costsBuffer(slots.length);
  const nodeCount = ignoreUnlabelled(subject, soft[0]!.requiredKeys, slots, costs);
  for (const rule of soft) addCosts(subject, rule, slots, costs, nodeCount);
  return normalize(costs, slots.length, scores);
}
