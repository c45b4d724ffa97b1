// What the two resource scores share: for each resource, how full a node would be with the pod on it.

import { amountIn } from "../../cache/pod-requests.ts";
import { CPU, MEMORY, ROW, SCORED_CPU, SCORED_MEMORY, USED_CPU, USED_MEMORY } from "../../cache/rows.ts";
import type { SchedulingContext } from "../../framework/plugin.ts";

export const CPU_AND_MEMORY: readonly { name: string; weight?: number }[] = [{ name: "cpu" }, { name: "memory" }];

/** A node's allocatable is `rows[slot * ROW + allocatableAt]`; with the pod it uses `rows[... + usedAt] + asked`. */
export interface Usage {
  rows: Float64Array;
  allocatableAt: number;
  usedAt: number;
  asked: number;
}

/** Undefined for an extended resource that the pod does not ask for, which takes no part in its score. */
export function usageOf(
  { cache, requests }: SchedulingContext,
  resource: string,
  slots: Int32Array,
  counting: "as requested" | "with defaults",
): Usage | undefined {
  const { rows } = cache;
  const asked = amountIn(requests, resource);
  const exact = counting === "as requested";
  if (resource === "cpu") {
    return {
      rows,
      allocatableAt: CPU,
      usedAt: exact ? USED_CPU : SCORED_CPU,
      asked: exact ? asked : requests.arrivingCpuMilli,
    };
  }
  if (resource === "memory") {
    const usedAt = exact ? USED_MEMORY : SCORED_MEMORY;
    return { rows, allocatableAt: MEMORY, usedAt, asked: exact ? asked : requests.arrivingMemoryBytes };
  }
  if (asked === 0 && resource !== "ephemeral-storage") return undefined;
  const ownRows = new Float64Array(rows.length);
  for (const slot of slots) ownRows.set([cache.allocatable(slot, resource), cache.used(slot, resource)], slot * ROW);
  return { rows: ownRows, allocatableAt: 0, usedAt: 1, asked };
}
