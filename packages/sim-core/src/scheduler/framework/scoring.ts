// Weighs the plugins' scores and finds the best nodes.
import { memoByIdentity } from "../../support/memo.ts";
import type { CycleState } from "./cycle-state.ts";
import { loadScoresOn } from "./load-scores.ts";
import type { Profile, SchedulingContext } from "./plugin.ts";
import { scratch } from "./scratch.ts";

/** Per plugin that had an opinion, each node's weighted score. */
export type NodeScores = Map<string, number[]>;

type Scorers = Profile["scorers"];

/** Below this, remembering scores costs more than working them out. */
const FEWEST_NODES_TO_REMEMBER = 32;

const scoresBuffer = scratch();
const totalsBuffer = scratch();
const bestBuffer = scratch();
/** Never written. */
const zeros = scratch();

const splitOf = memoByIdentity((scorers: Scorers) => ({
  byLoad: scorers.filter(({ plugin }) => plugin.scoresByLoad),
  others: scorers.filter(({ plugin }) => !plugin.scoresByLoad),
}));

/** A node's total is its value times the factor. Mostly one plugin alone tells nodes apart, and nothing is added up. */
interface Totals {
  values: Int32Array;
  /** 0 until a plugin has given values. */
  factor: number;
}

/** Good until the next call. A score that all nodes share cannot change which is best, and is left out. */
function totalsOf(context: SchedulingContext, scorers: Scorers, slots: Int32Array, nodeScores?: NodeScores): Totals {
  const totals = { values: totalsBuffer(slots.length), factor: 0 };
  for (let position = 0; position < scorers.length; position++) {
    const { plugin, weight } = scorers[position]!;
    const scores = plugin.score!(context, slots, totals.factor === 0 ? totals.values : scoresBuffer(slots.length));
    if (scores === undefined) continue;
    nodeScores?.set(plugin.name, weighted(scores, weight, slots.length));
    if (typeof scores === "number") continue;
    if (totals.factor === 0) totals.factor = weight;
    else addWeighted(totals, scores, weight, slots.length);
  }
  return totals;
}

const weighted = (scores: Int32Array | number, weight: number, length: number) =>
  Array.from({ length }, (_, at) => (typeof scores === "number" ? scores : scores[at]!) * weight);

function addWeighted(totals: Totals, scores: Int32Array, weight: number, count: number): void {
  const { values, factor } = totals;
  for (let at = 0; at < count; at++) values[at] = Math.imul(values[at]!, factor) + Math.imul(scores[at]!, weight);
  totals.factor = 1;
}

function multipliedOut({ values, factor }: Totals, count: number): Int32Array {
  if (factor !== 1) for (let at = 0; at < count; at++) values[at] = Math.imul(values[at]!, factor);
  return values;
}

function highestOf(slots: Int32Array, { values, factor }: Totals, bySlot: Int32Array): Int32Array {
  let highest = 0;
  let count = 0;
  const best = bestBuffer(slots.length);
  for (let at = 0, end = slots.length; at < end; at++) {
    const slot = slots[at]!;
    const total = (Math.imul(values[at]!, factor) + bySlot[slot]!) | 0;
    if (total < highest) continue;
    if (total > highest) count = 0;
    highest = total;
    best[count++] = slot;
  }
  return best.subarray(0, count);
}

/** The slots with the highest total, in the order given. With `nodeScores` to fill in, nothing remembered is used. */
export function bestOf(state: CycleState, slots: Int32Array, nodeScores?: NodeScores): Int32Array {
  const { context, profile } = state;
  if (nodeScores || slots.length < FEWEST_NODES_TO_REMEMBER) {
    return highestOf(slots, totalsOf(context, profile.scorers, slots, nodeScores), zeros(context.cache.nodes.length));
  }
  const { byLoad, others } = splitOf(profile.scorers);
  const bySlot = loadScoresOn(state, slots, (stale) => multipliedOut(totalsOf(context, byLoad, stale), stale.length));
  return highestOf(slots, totalsOf(context, others, slots), bySlot);
}
