// A node that a pass has counted on for a waiting pod is not disrupted for a while.

import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import type { KarpenterFlags } from "../settings.ts";
import { RETRY_MS } from "./batcher.ts";

/** By node name. `isRenewed`: by each of the passes that the batcher skips, until a real one comes. */
const nominations = new Table<{ untilAtMs: number; isRenewed: boolean }>("karpenter-nominations");

const spanOf = (flags: KarpenterFlags) => Math.max(2 * flags["batch-max-duration"], RETRY_MS);

export function nominate(world: World, flags: KarpenterFlags, names: readonly string[], isRenewed: boolean): void {
  for (const name of names) nominations.set(world, name, { untilAtMs: world.nowMs + spanOf(flags), isRenewed });
}

/** As a pass begins. Tells whether any node was being renewed. */
export function endRenewals(world: World, flags: KarpenterFlags): boolean {
  const rows = nominations.rows(world);
  for (const [name, { untilAtMs, isRenewed }] of rows) {
    if (isRenewed)
      nominations.set(world, name, { untilAtMs: world.nowMs - RETRY_MS + spanOf(flags), isRenewed: false });
    else if (untilAtMs <= world.nowMs) nominations.delete(world, name);
  }
  return rows.some(([, { isRenewed }]) => isRenewed);
}

export function nominatedUntilMs(world: World, name: string): number {
  const { untilAtMs = -Infinity, isRenewed } = nominations.get(world, name) ?? {};
  return isRenewed ? Infinity : untilAtMs;
}

export const forgetNomination = (world: World, name: string): void => nominations.delete(world, name);
