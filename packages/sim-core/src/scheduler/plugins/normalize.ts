import { MAX_SCORE } from "../framework/plugin.ts";

/** Each node's value as a share of the largest among these nodes; one number when all have 0. */
export function defaultNormalizeScore(values: Int32Array, slots: Int32Array, scores: Int32Array): Int32Array | number {
  let largest = 0;
  for (let at = 0; at < slots.length; at++) largest = Math.max(largest, values[slots[at]!]!);
  if (largest === 0) return 0;
  for (let at = 0; at < slots.length; at++) scores[at] = (MAX_SCORE * values[slots[at]!]!) / largest;
  return scores;
}
