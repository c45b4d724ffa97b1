// After a failed scale-up a group is left alone for a while, and for longer each time.
import { Table } from "../../../engine/state/table.ts";
import { stockOutOf } from "../../cloud/cloud.ts";
import type { NodeGroup } from "../../cloud/node-group.ts";
import type { Scan } from "../scan.ts";
import { scanAfter } from "../scan-timer.ts";
import type { AutoscalerFlags } from "../settings.ts";

const backoffs = new Table<{ failedAtMs: number; spanMs: number }>("autoscaler-backoffs");

/** Its machines are cancelled before they register: the loop sees them at the scan after it ordered them. */
export const bootsTooSlowly = ({ bootTime }: NodeGroup, flags: AutoscalerFlags): boolean =>
  bootTime.leastMs > scanAfter(flags["scan-interval"] + flags["max-node-provision-time"], flags);

export function backOff({ world, flags }: Scan, { name }: NodeGroup): void {
  const last = backoffs.get(world, name);
  let spanMs = flags["initial-node-group-backoff-duration"];
  if (last && world.nowMs <= last.failedAtMs + flags["node-group-backoff-reset-timeout"]) {
    const wasOver = world.nowMs > last.failedAtMs + last.spanMs;
    spanMs = wasOver ? Math.min(2 * last.spanMs, flags["max-node-group-backoff-duration"]) : last.spanMs;
  }
  backoffs.set(world, name, { failedAtMs: world.nowMs, spanMs });
}

/** When the group's present backoff ends, if it is in one. */
export function backoffEndOf(scan: Scan, group: NodeGroup): number | undefined {
  const { world, flags } = scan;
  const last = backoffs.get(world, group.name);
  if (!last) return undefined;
  const endMs = last.failedAtMs + Math.min(last.spanMs, flags["node-group-backoff-reset-timeout"]);
  if (world.nowMs > endMs) return undefined;
  const neverDelivers = stockOutOf(world, group) || bootsTooSlowly(group, flags);
  const onlyRepeats = neverDelivers && last.spanMs >= flags["max-node-group-backoff-duration"];
  const booking = onlyRepeats ? "idleScanAtMs" : "nextScanAtMs";
  scan[booking] = Math.min(scan[booking], scanAfter(endMs, flags));
  return endMs;
}
