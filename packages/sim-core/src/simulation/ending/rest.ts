// Runs a cluster until it has done what it can, and no longer: some clusters never stand still.

import { mergePatch } from "../../api/patches/merge-patch.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Blocker } from "../../engine/blocker.ts";
import type { World } from "../../engine/world.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { MINUTE_MS } from "../../support/duration.ts";
import { deepFreeze } from "../../support/json.ts";
import type { Simulation } from "../simulation.ts";
import { blockersOf, isSameBlock } from "./ending.ts";

/** Longer than the longest backoff of a controller. */
const WINDOW_MS = 20 * MINUTE_MS;
const WINDOWS_WITHOUT_PROGRESS = 2;

export const SUSPENSION = { spec: { suspend: true } };

export interface Rest {
  /** False when it kept moving and got nowhere. */
  isAtRest: boolean;
  /** What waits at the end; in a cluster that keeps moving, only what also waited a window earlier. */
  blockers(): Blocker[];
}

/** The cluster by itself: it has no timeline, nothing is expected of it, and its CronJobs start no Jobs. */
export function leftAlone(scenario: Scenario): Scenario {
  const quiet = (object: KubeObject) =>
    object.kind === "CronJob" ? deepFreeze(mergePatch(object, SUSPENSION)) : object;
  return {
    ...scenario,
    existing: scenario.existing.map(quiet),
    created: scenario.created.map(quiet),
    applied: scenario.applied.map(quiet),
    untilMs: undefined,
    timeline: [],
    windowOpensAtMs: 0,
    expect: [],
    violates: [],
    sometimesViolates: [],
    base: undefined,
  };
}

/** The soonest timer that can move a pod, leaving out those that `origin` had already. */
function nextWorkAtMs(world: World, origin?: World): number | undefined {
  const { ready, timers, wiring } = world;
  if (ready.length > 0) return world.nowMs;
  const isWork = ({ kind, key, atMs }: { kind: string; key: string; atMs: number }) => {
    const { passive, recurring } = wiring.component(kind);
    return !passive && !recurring && origin?.timers.get(kind, key)?.atMs !== atMs;
  };
  const next = timers.next();
  if (!next || isWork(next)) return next?.atMs;
  const soonest = timers.all().reduce((atMs, timer) => (isWork(timer) ? Math.min(atMs, timer.atMs) : atMs), Infinity);
  return Number.isFinite(soonest) ? soonest : undefined;
}

/** `progress` must be bounded: the run goes on for as long as it reaches new heights. */
function runWhileProgressing(simulation: Simulation, dueAtMs: () => number | undefined, progress: () => number): Rest {
  const { world } = simulation;
  let [best, idleWindows] = [0, 0];
  let earlier: World | undefined;
  for (let atMs = dueAtMs(); atMs !== undefined; atMs = dueAtMs()) {
    const closesAtMs = atMs + WINDOW_MS;
    while (dueAtMs() !== undefined && simulation.step(closesAtMs));
    if (dueAtMs() === undefined) break;
    const reached = progress();
    idleWindows = reached > best ? 0 : idleWindows + 1;
    best = Math.max(best, reached);
    if (idleWindows === WINDOWS_WITHOUT_PROGRESS) {
      const before = blockersOf(earlier!);
      const lasting = blockersOf(world).filter((blocker) => before.some((other) => isSameBlock(blocker, other)));
      return { isAtRest: false, blockers: () => lasting };
    }
    // A copy costs less than asking what waits, which most runs never come to need.
    if (idleWindows > 0) earlier = world.fork(world.chooser);
  }
  return { isAtRest: true, blockers: () => blockersOf(world) };
}

/** Lets what is under way finish. It does not wait for far-off events, such as the end of a long Job. */
export function settle(simulation: Simulation): Rest {
  const { world } = simulation;
  const dueAtMs = () => {
    const atMs = nextWorkAtMs(world);
    return atMs !== undefined && atMs <= world.nowMs + WINDOW_MS ? atMs : undefined;
  };
  return runWhileProgressing(simulation, dueAtMs, () => world.store.count("Pod") + world.store.count("Node"));
}

/** Follows a fork of `origin` through all that has been set going since, however long that takes. */
export function playOut(simulation: Simulation, origin: World): Rest {
  const { world } = simulation;
  const changed = (kind: string) => world.store.changedSince(origin.store, kind).length;
  return runWhileProgressing(
    simulation,
    () => nextWorkAtMs(world, origin),
    () => changed("Pod") + changed("Node") + world.store.count("Pod"),
  );
}

/** A round time that is later than now, for the next thing that is done to the cluster. */
export const nextMinuteMs = ({ nowMs }: World): number => (Math.floor(nowMs / MINUTE_MS) + 1) * MINUTE_MS;
