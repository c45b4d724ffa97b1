import { memoByValue } from "../support/memo.ts";
import type { IntOrPercent } from "./shapes/meta.ts";

const percentIn = memoByValue((text: string) => Number.parseInt(text, 10));

/** A count as it stands; a percentage as that share of `total`. */
export function scaledValue(value: IntOrPercent, total: number, rounding: "up" | "down"): number {
  if (typeof value === "number") return value;
  const share = (percentIn(value) * total) / 100;
  return rounding === "up" ? Math.ceil(share) : Math.floor(share);
}
