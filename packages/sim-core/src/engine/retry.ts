// A real client retries a failed request on a schedule, for ever. Here the retry is parked until something that
// could change the answer changes, and only then is its next turn worked out. So waiting costs nothing, and a
// run in which every retry is parked is known to be stuck.
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Change, Component } from "./component.ts";
import { Table } from "./state/table.ts";
import type { World } from "./world.ts";

/** The delay doubles from the first to the longest; make them equal for a fixed period. */
export interface RetrySchedule {
  firstDelayMs: number;
  longestDelayMs: number;
}

/** The rate limiter of client-go's controller work queues. */
export const CONTROLLER_BACKOFF: RetrySchedule = { firstDelayMs: 5, longestDelayMs: 1_000_000 };

export interface FailedRequest {
  /** Kinds and references whose change could change the answer. */
  waitsOn: readonly string[];
  /** Worth another try even if nothing changes. */
  transient?: boolean;
}

interface PendingRetry {
  kind: string;
  key: string;
  schedule: RetrySchedule;
  firstFailedAtMs: number;
  waitsOn: readonly string[];
}

const NAME = "retry";
const pendingRetries = new Table<PendingRetry>("parked-retries");
/** By the kind or reference that is waited on. */
const waiters = new Table<string[]>("retry-waiters");

const idOf = (kind: string, key: string) => `${kind}/${key}`;

function nextTurn(
  { firstFailedAtMs, schedule: { firstDelayMs, longestDelayMs } }: PendingRetry,
  nowMs: number,
): number {
  let atMs = firstFailedAtMs;
  for (let delayMs = firstDelayMs; delayMs < longestDelayMs; delayMs *= 2) {
    atMs += delayMs;
    if (atMs > nowMs) return atMs;
  }
  return atMs + (Math.floor((nowMs - atMs) / longestDelayMs) + 1) * longestDelayMs;
}

/** The task of that kind and key has failed, and will be woken when its retry could succeed. */
export function retryLater(
  world: World,
  kind: string,
  key: string,
  schedule: RetrySchedule,
  failure: FailedRequest,
): void {
  const id = idOf(kind, key);
  const firstFailedAtMs = pendingRetries.get(world, id)?.firstFailedAtMs ?? world.nowMs;
  forgetRetry(world, kind, key);
  const retry = { kind, key, schedule, firstFailedAtMs, waitsOn: [...new Set(failure.waitsOn)] };
  pendingRetries.set(world, id, retry);
  for (const awaited of retry.waitsOn) waiters.set(world, awaited, [...(waiters.get(world, awaited) ?? []), id].sort());
  if (failure.transient) world.wakeAt(NAME, id, nextTurn(retry, world.nowMs));
}

/** The task has succeeded, or is no longer wanted. */
export function forgetRetry(world: World, kind: string, key: string): void {
  const id = idOf(kind, key);
  const retry = pendingRetries.get(world, id);
  if (!retry) return;
  pendingRetries.delete(world, id);
  world.cancelTimer(NAME, id);
  for (const awaited of retry.waitsOn) {
    const others = waiters.get(world, awaited)!.filter((other) => other !== id);
    if (others.length > 0) waiters.set(world, awaited, others);
    else waiters.delete(world, awaited);
  }
}

function scheduleWaiters(world: World, awaited: string): void {
  const ids = waiters.get(world, awaited);
  if (!ids) return;
  for (const id of ids) {
    const retry = pendingRetries.get(world, id)!;
    const when = world.choose("retry", retry.key, ["at its next turn", "just as its blocker changes"], String);
    world.wakeAt(NAME, id, when === "at its next turn" ? nextTurn(retry, world.nowMs) : world.nowMs);
  }
}

export const retries: Component = {
  name: NAME,
  immediate: true,
  watches: {
    "*"({ ref, object }: Change<KubeObject>, world) {
      scheduleWaiters(world, object.kind);
      scheduleWaiters(world, ref);
    },
  },
  step(id, world) {
    const retry = pendingRetries.get(world, id);
    if (retry) world.wake(retry.kind, retry.key);
  },
};
