// How the VPA keeps a container's limit in proportion to its request, and what LimitRanges it sees.
import { limitRangesIn } from "../../admission/builtin/limit-ranger.ts";
import { type Amounts, amountsOf } from "../../api/pod/resources.ts";
import type { Container } from "../../api/shapes/pod.ts";
import type { StoreReader } from "../../engine/state/store.ts";

export const SIZED_RESOURCES = ["cpu", "memory"] as const;

export interface Size {
  requests: Amounts;
  limits: Amounts;
}

export const sizeOf = ({ resources }: Container): Size => ({
  requests: amountsOf(resources?.requests),
  limits: amountsOf(resources?.limits),
});

/** `amount × to / from`, rounded down. The product of two sizes passes 2^53. */
export const scaled = (amount: number, from: number, to: number): number =>
  Number((BigInt(amount) * BigInt(to)) / BigInt(from));

/** The tightest of a namespace's limits of one type. */
export interface Range {
  min: Amounts;
  max: Amounts;
  defaultLimits: Amounts;
}

export function rangeIn(store: StoreReader, namespace: string | undefined, type: "Pod" | "Container"): Range {
  const items = limitRangesIn(store, namespace).flatMap(({ spec }) => spec.limits ?? []);
  const range: Range = { min: {}, max: {}, defaultLimits: {} };
  for (const item of items.filter((candidate) => candidate.type === type)) {
    const [min, max] = [amountsOf(item.min), amountsOf(item.max)];
    for (const resource of SIZED_RESOURCES) {
      if (min[resource]) range.min[resource] = Math.max(min[resource], range.min[resource] ?? 0);
      if (max[resource]) range.max[resource] = Math.min(max[resource], range.max[resource] ?? max[resource]);
    }
    if (item.default) range.defaultLimits = amountsOf(item.default);
  }
  return range;
}

/** The limit that goes with a new request; 0 for none. */
export function limitFor(resource: string, request: number, { requests, limits }: Size, range: Range): number {
  const limit = limits[resource] || range.defaultLimits[resource];
  if (!limit) return 0;
  return requests[resource] ? scaled(limit, requests[resource], request) : request;
}

/** The request that goes with a new limit; 0 if the container has no limit. */
export function requestFor(resource: string, newLimit: number, { requests, limits }: Size, range: Range): number {
  const limit = limits[resource] || range.defaultLimits[resource];
  if (!limit) return 0;
  return requests[resource] ? scaled(requests[resource], limit, newLimit) : newLimit;
}
