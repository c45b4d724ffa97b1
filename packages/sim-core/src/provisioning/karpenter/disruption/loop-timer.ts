// The real disruption loop runs every 10s, for ever. Here it keeps that beat, but runs only after a change that can
// matter and when a deadline that it met last time has come.

import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { MINUTE_MS, SECOND_MS } from "../../../support/duration.ts";

export const DISRUPTION = "karpenter-disruption";

const PERIOD_MS = 10 * SECOND_MS;
const LONGEST_SLEEP_MS = 5 * MINUTE_MS;
/** When Karpenter started is not known, so neither is where in its beat the loop is. */
const PHASES_MS = [0, 3300, 6600];

interface Loop {
  /** Absent until it first has something to look at. */
  ranAtMs?: number;
  hasChanged?: boolean;
  /** It is waiting to check a decision again. */
  isHeld?: boolean;
  /** The methods that have found nothing to do. They are passed over until a major change, or until `wakesAtMs`. */
  asleep?: { methods: readonly string[]; wakesAtMs: number };
}

const loop = new Table<Loop>("karpenter-disruption-loop");

const loopIn = (world: World): Loop => loop.get(world, "") ?? {};
const update = (world: World, fields: Loop) => loop.set(world, "", { ...loopIn(world), ...fields });

const beatAfter = ({ ranAtMs = 0 }: Loop, atMs: number) =>
  ranAtMs + (Math.floor((atMs - ranAtMs) / PERIOD_MS) + 1) * PERIOD_MS;

/** `major`: a pod is bound or gone, or a node or a pool has changed. */
export function noteChange(world: World, weight: "major" | "minor"): void {
  // Changes wake the loop alike in any order, and the loop's own reads already conflict with them.
  world.withoutFootprint(() => {
    const current = loopIn(world);
    if (weight === "major" && current.asleep) update(world, { asleep: undefined });
    if (current.hasChanged) return;
    update(world, { hasChanged: true });
    if (!current.isHeld) world.wakeAt(DISRUPTION, "", beatAfter(current, world.nowMs));
  });
}

/** False when the turn is put off, to set the loop's phase. */
export function beginTurn(world: World): boolean {
  const { ranAtMs, asleep, isHeld } = loopIn(world);
  const delayMs =
    ranAtMs === undefined
      ? world.choose("tie", "phase of Karpenter's disruption loop", PHASES_MS, (ms) => `${ms}ms`)
      : 0;
  const isAwake = !asleep || asleep.wakesAtMs <= world.nowMs;
  // What changed during a hold is news to the methods that came before the one that held.
  const hasChanged = delayMs > 0 || (isHeld === true && loopIn(world).hasChanged);
  loop.set(world, "", { ranAtMs: world.nowMs, hasChanged, asleep: isAwake ? undefined : asleep });
  if (delayMs > 0) world.wakeAt(DISRUPTION, "", world.nowMs + delayMs);
  else world.cancelTimer(DISRUPTION, "");
  return delayMs === 0;
}

export const skipTurn = (world: World): void => update(world, { hasChanged: false });

export function hold(world: World, spanMs: number): void {
  update(world, { isHeld: true });
  world.wakeAt(DISRUPTION, "", world.nowMs + spanMs);
}

/** `deadlineMs` is the first instant at which the same cluster would be judged otherwise. */
export function endTurn(world: World, deadlineMs: number): void {
  const current = loopIn(world);
  const dueMs = current.hasChanged ? world.nowMs : deadlineMs - 1;
  if (Number.isFinite(dueMs)) world.wakeAt(DISRUPTION, "", beatAfter(current, Math.max(dueMs, world.nowMs)));
}

export function putToSleep(world: World, method: string): void {
  const { methods = [], wakesAtMs = world.nowMs + LONGEST_SLEEP_MS } = loopIn(world).asleep ?? {};
  update(world, { asleep: { methods: [...methods, method], wakesAtMs } });
}

export function asleepUntilMs(world: World, method: string): number {
  const { asleep } = loopIn(world);
  return asleep?.methods.includes(method) ? asleep.wakesAtMs : -Infinity;
}
