// How many nodes a set of pods can fill, at worst, so that one more pod no longer fits there.

import type { Amounts } from "../../../api/pod/resources.ts";
import { sumOf } from "../../../support/collections.ts";

export interface Rival {
  needs: Amounts;
  count: number;
}

/** How many of the costs can be paid, cheapest first. */
function mostPaid(costs: readonly number[], funds: number): number {
  let left = funds;
  return costs
    .toSorted((a, b) => a - b)
    .filter((cost) => {
      left -= cost;
      return left >= 0;
    }).length;
}

/** The fewest of the pods, which come largest first, that together take that much. */
function fewestTaking(sizes: readonly { amount: number; count: number }[], wanted: number): number {
  let [left, pods] = [wanted, 0];
  for (const { amount, count } of sizes) {
    if (amount * count >= left) return pods + Math.ceil(left / amount);
    left -= amount * count;
    pods += count;
  }
  return Number.POSITIVE_INFINITY;
}

/**
 * Each of `nodes` is the free room of one that the pod fits on. To be filled, it must lose more of some resource than
 * the pod would leave of it. That gives two bounds, and the lower one holds:
 *
 * - By number. A node takes at least so many rivals, even if each node had the largest ones, and a rival is on one node.
 * - By amount. The nodes that run out of one resource share what the rivals need of it.
 */
export function mostNodesFilled(nodes: readonly Amounts[], needs: Amounts, rivals: readonly Rival[]): number {
  const resources = Object.keys(needs)
    .filter((resource) => needs[resource]! > 0)
    .map((resource) => {
      const sizes = rivals
        .map(({ needs, count }) => ({ amount: needs[resource] ?? 0, count }))
        .sort((a, b) => b.amount - a.amount);
      // Amounts are whole numbers.
      return { sizes, toFill: nodes.map((free) => free[resource]! - needs[resource]! + 1) };
    });
  const podsToFill = nodes.map((_, at) =>
    Math.min(...resources.map(({ sizes, toFill }) => fewestTaking(sizes, toFill[at]!))),
  );
  const byNumber = mostPaid(
    podsToFill,
    sumOf(rivals, ({ count }) => count),
  );
  const byAmount = sumOf(resources, ({ sizes, toFill }) =>
    mostPaid(
      toFill,
      sumOf(sizes, ({ amount, count }) => amount * count),
    ),
  );
  return Math.min(byNumber, byAmount);
}
