// A node whose removal trial failed is tried again every `unremovable-node-recheck-timeout`, and not in between.
// Only the rhythm of those tries is kept; a scan is booked for one when its answer could be another.

import type { Ref } from "../../../api/ref.ts";
import { Table } from "../../../engine/state/table.ts";
import type { Scan } from "../scan.ts";
import { scanAfter } from "../scan-timer.ts";

interface Recheck {
  nextAtMs: number;
  /** The first try that could succeed. */
  hopefulAtMs?: number;
}

const rechecks = new Table<Recheck>("autoscaler-rechecks", { followsObject: true });

const periodMsOf = ({ flags }: Scan) => scanAfter(Math.max(0, flags["unremovable-node-recheck-timeout"] - 1), flags);

function firstTryFrom(scan: Scan, { nextAtMs }: Recheck, atMs: number): number {
  const periodMs = periodMsOf(scan);
  return nextAtMs + Math.max(0, Math.ceil((atMs - nextAtMs) / periodMs)) * periodMs;
}

export function nextRecheckOf(scan: Scan, node: Ref): number | undefined {
  const recheck = rechecks.get(scan.world, node);
  return recheck && firstTryFrom(scan, recheck, scan.world.nowMs);
}

export function recheckLater(scan: Scan, node: Ref, hopefulAfterMs: number | undefined): void {
  const recheck: Recheck = { nextAtMs: scan.world.nowMs + periodMsOf(scan) };
  if (hopefulAfterMs !== undefined) {
    recheck.hopefulAtMs = firstTryFrom(scan, recheck, hopefulAfterMs + 1);
    scan.hasReached(recheck.hopefulAtMs);
  }
  rechecks.set(scan.world, node, recheck);
}

/** Frees the nodes whose turn it is, and gives those that must wait on. */
export function nodesAwaitingRecheck(scan: Scan, clusterHasChanged: boolean): Set<Ref> {
  const { world } = scan;
  const waiting = new Set<Ref>();
  for (const [node, recheck] of rechecks.rows(world)) {
    const nextAtMs = firstTryFrom(scan, recheck, world.nowMs);
    const hopefulAtMs = clusterHasChanged ? Math.min(nextAtMs, recheck.hopefulAtMs ?? nextAtMs) : recheck.hopefulAtMs;
    if ((hopefulAtMs !== undefined && scan.hasReached(hopefulAtMs)) || nextAtMs === world.nowMs) {
      rechecks.delete(world, node);
      continue;
    }
    if (hopefulAtMs !== recheck.hopefulAtMs) rechecks.set(world, node, { nextAtMs, hopefulAtMs });
    waiting.add(node);
  }
  return waiting;
}
