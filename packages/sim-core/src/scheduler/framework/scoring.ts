// Weighs the plugins' scores and finds the best nodes.

import type { CycleState } from "./cycle-state.ts";
import { scratch } from "./scratch.ts";

/** Per plugin that had an opinion, each node's weighted score. */
export type NodeScores = Map<string, number[]>;

const scoresBuffer = scratch();
const totalsBuffer = scratch();

/** The slots with the highest total, in the order given. It fills in `nodeScores`, if that is given. */
export function bestOf({ context, profile }: CycleState, slots: Int32Array, nodeScores?: NodeScores): number[] {
  const { length } = slots;
  const totals = totalsBuffer(length).fill(0, 0, length);
  for (const { plugin, weight } of profile.scorers) {
    const scores = plugin.score!(context, slots, scoresBuffer(length));
    if (scores === undefined) continue;
    nodeScores?.set(
      plugin.name,
      Array.from(slots, (_, at) => (typeof scores === "number" ? scores : scores[at]!) * weight),
    );
    // A score that all nodes share cannot change which is best.
    if (typeof scores !== "number") for (let at = 0; at < length; at++) totals[at]! += scores[at]! * weight;
  }
  let highest = 0;
  for (let at = 0; at < length; at++) highest = Math.max(highest, totals[at]!);
  const best: number[] = [];
  for (let at = 0; at < length; at++) if (totals[at] === highest) best.push(slots[at]!);
  return best;
}
