// When the next provisioning pass runs. Upstream runs one every 10s for as long as any pod waits; here those that would
// only repeat the last one are skipped.

import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { SECOND_MS } from "../../../support/duration.ts";
import type { KarpenterFlags } from "../settings.ts";

export const PROVISIONER = "karpenter-provisioner";
export const RETRY_MS = 10 * SECOND_MS;

/**
 * `open`: the window is collecting pods. After a pass that had pods: `resting` until a change makes it `changed`, or
 * `redrawing` if another draw could place a pod that it could not. No row: no pod waits.
 */
type Stage = "open" | "resting" | "changed" | "redrawing";

const batch = new Table<{ stage: Stage; openedAtMs: number }>("karpenter-batch");

/** Changes wake the pass alike in any order, and the pass's own reads already conflict with them. */
function schedule(world: World, stage: Stage, openedAtMs: number, atMs: number): void {
  world.withoutFootprint(() => {
    batch.set(world, "", { stage, openedAtMs });
    world.wakeAt(PROVISIONER, "", atMs);
  });
}

const currentIn = (world: World) => world.withoutFootprint(() => batch.get(world, ""));

/** Only something that is new to the window holds it open for longer. */
export function trigger(world: World, flags: KarpenterFlags, isNew = true): void {
  const current = currentIn(world);
  if (current?.stage === "open" && !isNew) return;
  const openedAtMs = current?.stage === "open" ? current.openedAtMs : world.nowMs;
  const closesAtMs = Math.min(world.nowMs + flags["batch-idle-duration"], openedAtMs + flags["batch-max-duration"]);
  schedule(world, "open", openedAtMs, closesAtMs);
}

function retry(world: World, flags: KarpenterFlags, stage: Stage, openedAtMs: number): void {
  const idleMs = Math.min(flags["batch-idle-duration"], flags["batch-max-duration"]);
  const turns = Math.max(0, Math.floor((world.nowMs - idleMs - openedAtMs) / RETRY_MS)) + 1;
  const opensAtMs = openedAtMs + turns * RETRY_MS;
  schedule(world, stage, opensAtMs, opensAtMs + idleMs);
}

export function retryAfterChange(world: World, flags: KarpenterFlags): void {
  const current = currentIn(world);
  if (current?.stage === "resting") retry(world, flags, "changed", current.openedAtMs);
  else if (current?.stage === "redrawing")
    schedule(
      world,
      "changed",
      current.openedAtMs,
      world.withoutFootprint(() => world.timerOf(PROVISIONER, "")) ?? world.nowMs,
    );
}

export const isRedraw = (world: World): boolean => batch.get(world, "")?.stage === "redrawing";

export function endPass(world: World, flags: KarpenterFlags, next: Exclude<Stage, "open"> | undefined): void {
  const { openedAtMs = world.nowMs } = batch.get(world, "") ?? {};
  world.cancelTimer(PROVISIONER, "");
  if (next === undefined) batch.delete(world, "");
  else if (next === "resting") batch.set(world, "", { stage: next, openedAtMs });
  else retry(world, flags, next, openedAtMs);
}
