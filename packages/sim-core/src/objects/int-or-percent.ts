import type { IntOrPercent } from "./shapes/meta.ts";

/** A count as it stands; a percentage as that share of `total`. */
export function scaledValue(value: IntOrPercent, total: number, rounding: "up" | "down"): number {
  if (typeof value === "number") return value;
  const share = (Number.parseInt(value, 10) * total) / 100;
  return rounding === "up" ? Math.ceil(share) : Math.floor(share);
}
