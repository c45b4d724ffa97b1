// Sums of resources, as Karpenter keeps them: a pod also takes one of a node's `pods`.

import type { Amounts } from "../../../api/pod/resources.ts";
import { requestsOf } from "../../../api/pod/traits.ts";
import { describeAmount } from "../../../api/quantity.ts";
import type { PodSpec } from "../../../api/shapes/pod.ts";
import { memoByIdentity } from "../../../support/memo.ts";

export const demandOf = memoByIdentity((spec: PodSpec): Amounts => ({ ...requestsOf(spec), pods: 1 }));

function combined(base: Amounts, others: Iterable<Amounts>, merge: (a: number, b: number) => number): Amounts {
  const result = { ...base };
  for (const other of others)
    for (const resource in other) result[resource] = merge(result[resource] ?? 0, other[resource]!);
  return result;
}

export const plus = (base: Amounts, others: Iterable<Amounts>): Amounts => combined(base, others, (a, b) => a + b);
export const minus = (base: Amounts, others: Iterable<Amounts>): Amounts => combined(base, others, (a, b) => a - b);
export const largestOf = (all: Iterable<Amounts>): Amounts => combined({}, all, Math.max);

export function fitsIn(demand: Amounts, room: Amounts): boolean {
  for (const resource in demand) if (demand[resource]! > (room[resource] ?? 0)) return false;
  return true;
}

/** `1.5 cpu, 2Gi memory`. */
export const describeAmounts = (amounts: Amounts): string =>
  Object.entries(amounts)
    .filter(([resource, amount]) => amount > 0 && resource !== "pods")
    .map(([resource, amount]) => `${describeAmount(resource, amount)} ${resource}`)
    .join(", ") || "no resources";
