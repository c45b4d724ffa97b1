// A pod is available once it has been Ready for its workload's `minReadySeconds`.

import { conditionOf } from "../../api/conditions.ts";
import type { Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";

export const NEVER = Number.POSITIVE_INFINITY;
const ALWAYS = Number.NEGATIVE_INFINITY;

function availableAtMs(world: World, pod: Pod, minReadySeconds = 0): number {
  const ready = conditionOf(pod, "Ready");
  if (ready?.status !== "True") return NEVER;
  if (minReadySeconds === 0 || !ready.lastTransitionTime) return ALWAYS;
  return world.wiring.calendar.instantOf(ready.lastTransitionTime) + minReadySeconds * SECOND_MS;
}

export const isAvailable = (world: World, pod: Pod, minReadySeconds?: number): boolean =>
  availableAtMs(world, pod, minReadySeconds) <= world.nowMs;

/** Counts the available pods, and says when the next one will be. */
export function availabilityOf(world: World, pods: Iterable<Pod>, minReadySeconds?: number) {
  let available = 0;
  let nextAtMs = NEVER;
  for (const pod of pods) {
    const atMs = availableAtMs(world, pod, minReadySeconds);
    if (atMs <= world.nowMs) available++;
    else nextAtMs = Math.min(nextAtMs, atMs);
  }
  return { available, nextAtMs };
}

export function wakeAtOrNever(world: World, kind: string, key: Ref, atMs: number): void {
  if (atMs === NEVER) world.cancelTimer(kind, key);
  else world.wakeAt(kind, key, atMs);
}
