// Counts rejections, and words them as Kubernetes does.

import { groupBy, sumOf } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import type { Rejection } from "./filter.ts";

/** How many nodes gave each rejection. */
export type RejectionCounts = Map<Rejection, number>;

export function addTo(tally: RejectionCounts, rejection: Rejection, count = 1): void {
  if (count > 0) tally.set(rejection, (tally.get(rejection) ?? 0) + count);
}

/** In the order of Kubernetes' message. */
function partsOf(tally: RejectionCounts) {
  const all = [...tally].flatMap(([{ plugin, reasons }, count]) =>
    reasons.map((reason) => ({ plugin, reason, count })),
  );
  return [...groupBy(all, ({ reason }) => reason).values()]
    .map((same) => ({ ...same[0]!, count: sumOf(same, ({ count }) => count) }))
    .sort((a, b) => compareText(`${a.count} ${a.reason}`, `${b.count} ${b.reason}`));
}

/** The commonest first. */
export const reasonsOf = (tally: RejectionCounts): { plugin: string; reason: string }[] =>
  partsOf(tally).sort((a, b) => b.count - a.count);

export function describeTally(tally: RejectionCounts, nodeCount: number, preFilterRejection?: Rejection): string {
  const parts = preFilterRejection?.reasons ?? partsOf(tally).map(({ count, reason }) => `${count} ${reason}`);
  return `0/${nodeCount} nodes are available: ${parts.join(", ")}.`;
}

export const pluginsIn = (tally: RejectionCounts): string[] =>
  [...new Set([...tally.keys()].map(({ plugin }) => plugin))].sort();
