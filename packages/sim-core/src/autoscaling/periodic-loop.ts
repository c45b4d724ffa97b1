// A real loop runs once a period, for ever. These keep its boundaries, and take only the turns that can differ.
import type { World } from "../engine/world.ts";

/** Asks for the first turn that is at or after that instant and still to come. An earlier request stands. */
export function scheduleNextLoop(world: World, loop: string, key: string, periodMs: number, fromMs = 0): void {
  const atMs = Math.ceil(Math.max(fromMs, world.nowMs + 1) / periodMs) * periodMs;
  // Requests come out the same in any order, and what the turn reads already conflicts with their causes.
  world.withoutFootprint(() => {
    if (atMs < (world.timerOf(loop, key) ?? Number.POSITIVE_INFINITY)) world.wakeAt(loop, key, atMs);
  });
}
