// PodTopologySpread's score: the fewer matching pods in a node's domains, the better.
import { HOSTNAME_LABEL } from "../../objects/well-known.ts";
import type { Column } from "../cluster/column.ts";
import { MAX_SCORE, type Subject } from "../plugin.ts";
import { scratch } from "../scratch.ts";
import { countedPods, eligibleDomains, type SpreadRule, spreadRulesOf } from "./spread-rules.ts";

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

function addCosts(subject: Subject, rule: SpreadRule, slots: Int32Array, costs: Float64Array, nodeCount: number): void {
  const { topologyKey, maxSkew } = rule.constraint;
  const column = subject.cluster.domains(topologyKey);
  const { values: domains, largest } = column;
  const perNode = topologyKey === HOSTNAME_LABEL;
  const eligible = perNode ? undefined : eligibleDomains(subject, rule).values;
  const counts = countsBuffer(perNode ? domains.length : largest + 1);
  for (const presences of countedPods(subject, rule)) {
    for (const { slot, count } of presences) counts[eligible ? eligible[slot]! : slot]! += count;
  }
  const weight = Math.log((perNode ? nodeCount : countDomains(column, slots, costs)) + 2);
  for (let at = 0; at < slots.length; at++) {
    const slot = slots[at]!;
    const domain = domains[slot]!;
    if (domain !== 0) costs[at]! += counts[perNode ? slot : domain]! * weight + (maxSkew - 1);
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
    scores[at] = cost < 0 ? 0 : cost === least ? MAX_SCORE : (MAX_SCORE * (most + least - cost)) / most;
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
