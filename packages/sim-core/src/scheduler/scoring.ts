import type { Fitting } from "./fitting.ts";
import { scratch } from "./scratch.ts";

/** Per plugin that had an opinion, each node's weighted score. */
export type ScoreSheet = Map<string, number[]>;

const scoresBuffer = scratch(Int32Array);
const totalsBuffer = scratch(Int32Array);

/** The slots with the highest total, in the order given. */
export function bestOf({ subject, profile }: Fitting, slots: Int32Array, sheet?: ScoreSheet): number[] {
  const totals = totalsBuffer(slots.length);
  const buffer = scoresBuffer(slots.length);
  for (const { plugin, weight } of profile.scorers) {
    const scores = plugin.score!(subject, slots, buffer);
    if (scores === undefined) continue;
    // A score that all nodes share cannot change which is best.
    if (typeof scores !== "number") for (let at = 0; at < slots.length; at++) totals[at]! += scores[at]! * weight;
    sheet?.set(
      plugin.name,
      Array.from(slots, (_, at) => (typeof scores === "number" ? scores : scores[at]!) * weight),
    );
  }
  let highest = 0;
  for (let at = 0; at < slots.length; at++) if (totals[at]! > highest) highest = totals[at]!;
  const best: number[] = [];
  for (let at = 0; at < slots.length; at++) if (totals[at] === highest) best.push(slots[at]!);
  return best;
}
