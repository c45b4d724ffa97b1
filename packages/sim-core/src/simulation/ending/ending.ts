// How a run ended. With no timer left that is plain; otherwise a copy of the world is run on, to see what it does.

import { WORKLOAD_KINDS } from "../../api/workload-kind.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { type Choice, seededChooser } from "../../engine/choices/chooser.ts";
import { Fingerprinter } from "../../engine/state/fingerprint.ts";
import type { World } from "../../engine/world.ts";
import type { RunEnd } from "../../expectations/check.ts";
import { entryOf } from "../../support/collections.ts";
import { HOUR_MS } from "../../support/duration.ts";
import { type Loop, LoopObserver } from "./loop.ts";
import { hasOvergrownWorkload, isCheckDue } from "./runaway.ts";

export type EndingKind = "settled" | "stuck" | "looping" | "running";

export interface Ending extends RunEnd {
  kind: EndingKind;
  /** What is waiting at the end, whether or not for good. */
  blockers: Blocker[];
  loop?: Loop;
  /** Its copy met a range of time, so that with another value it might be judged otherwise. */
  meetsRange?: boolean;
  /** Of a run that was cut off: what still waited when its copy stopped, and whether that copy had come to rest. */
  outlook?: { lasting: Blocker[]; isFinal: boolean };
}

const LOOK_AHEAD = { instants: 4000, steps: 100_000, objectsHashed: 1_000_000, instantsBeforeHashing: 16 };
/** A state that chance could leave must come round this often before it is called a loop. */
const VISITS_OF_A_LOOP = 4;
/** Retries that have moved nothing for this long never will, like an autoscaler's orders for machines that do not come. */
const IDLE_AFTER_MS = 24 * HOUR_MS;
/** A CronJob whose Job ends after the next was due starts that at once, so it can go on without its timer. */
const MOST_ROUNDS_OF_A_SCHEDULE = 64;
const RUNAWAY_STEPS_OBSERVED = 64;
const MOVING_KINDS = ["Pod", "Node", ...WORKLOAD_KINDS];

export const blockersOf = (world: World): Blocker[] =>
  world.wiring.withBlockers.flatMap((component) => component.blockers!(world));

export const isSameBlock = (a: Blocker, b: Blocker): boolean =>
  a.workload === b.workload && a.problem === b.problem && a.node === b.node && a.rules[0] === b.rules[0];

const hasWorkAhead = ({ ready, timers, wiring }: World): boolean =>
  ready.length > 0 || timers.kinds().some((kind) => !wiring.component(kind).passive);

const isUnmoved = (later: World, earlier: World): boolean =>
  MOVING_KINDS.every((kind) => later.store.versionOf(kind) === earlier.store.versionOf(kind));

export function endingOf(world: World): Ending {
  let meetsRange = false;
  const ending = endingWith(world, () => {
    const seeded = seededChooser(world.chooser.noiseSeed);
    const choose = (choice: Choice) => {
      meetsRange ||= choice.kind === "time";
      return seeded.choose(choice);
    };
    return world.fork({ ...seeded, choose });
  });
  return meetsRange ? { ...ending, meetsRange } : ending;
}

function endingWith(world: World, fork: () => World): Ending {
  const blockers = blockersOf(world);
  const atRest: Ending = { kind: blockers.length > 0 ? "stuck" : "settled", atRest: true, stuck: blockers, blockers };
  if (!hasWorkAhead(world)) return atRest;

  const running: Ending = { kind: "running", atRest: false, stuck: [], blockers };
  const ahead = fork();
  const hasSchedules = dropSchedules(ahead).length > 0;
  const loop = lookAhead(ahead, world);
  if (loop) return { ...running, kind: "looping", loop };
  const isFinal = !hasWorkAhead(ahead);
  if (isFinal && !hasSchedules && isUnmoved(ahead, world)) return atRest;
  // A copy that was stopped for growing without end is in mid-instant, and does not show that anything has cleared.
  const later = blockers.length === 0 || (!isFinal && hasOvergrownWorkload(ahead)) ? blockers : blockersOf(ahead);
  const lasting = blockers.filter((blocker) => later.some((other) => isSameBlock(blocker, other)));
  // A CronJob never lets a run come to rest, but it frees nothing either.
  if (isFinal && hasSchedules && lasting.length > 0)
    return { ...running, kind: "stuck", stuck: lasting, blockers: lasting };
  return { ...running, outlook: { lasting, isFinal } };
}

export function runawayEnding(world: World): Ending {
  const ahead = world.fork(seededChooser(world.chooser.noiseSeed));
  const observer = new LoopObserver(ahead);
  for (let steps = 0; steps < RUNAWAY_STEPS_OBSERVED && hasWorkAhead(ahead); steps++) {
    if (ahead.ready.length > 0) observer.step();
    else ahead.advanceTo(ahead.timers.next()!.atMs);
  }
  return { kind: "looping", atRest: false, stuck: [], blockers: [], loop: observer.describe(0) };
}

/** Gives the keys of the timers that it dropped. */
function dropSchedules({ timers, wiring }: World): string[] {
  if (!timers.kinds().some((kind) => wiring.component(kind).recurring)) return [];
  const schedules = timers.all().filter(({ kind }) => wiring.component(kind).recurring);
  for (const { kind, key } of schedules) timers.cancel(kind, key);
  return schedules.map(({ key }) => key);
}

/** Runs the world on until it rests, repeats itself while pods or nodes change, or is seen not to end. */
function lookAhead(world: World, origin: World): Loop | undefined {
  const { store } = world;
  const interchangeableNodes = new Set(store.list("Node").map(({ metadata }) => metadata.name));
  const fingerprinter = new Fingerprinter({ timeless: true, interchangeableNodes });
  const visits = new Map<string, { atMs: number; versions: unknown[] }[]>();
  const rounds = new Map<string, number>();
  let [steps, objectsHashed] = [0, 0];
  const futileAtMs = world.timers.all().reduce((last, { atMs }) => Math.max(last, atMs), world.nowMs) + IDLE_AFTER_MS;

  for (let instants = 0; instants < LOOK_AHEAD.instants && hasWorkAhead(world); instants++) {
    if (world.ready.length === 0) world.advanceTo(world.timers.next()!.atMs);
    for (; world.ready.length > 0; world.step()) {
      // A world that keeps growing never repeats itself, and each of its steps costs more than the last.
      if (++steps > LOOK_AHEAD.steps || (isCheckDue(steps) && hasOvergrownWorkload(world))) return undefined;
    }
    for (const key of dropSchedules(world)) {
      rounds.set(key, (rounds.get(key) ?? 0) + 1);
      if (rounds.get(key)! > MOST_ROUNDS_OF_A_SCHEDULE) return undefined;
    }
    if (world.nowMs > futileAtMs && isUnmoved(world, origin)) {
      for (const { kind, key } of world.timers.all()) world.timers.cancel(kind, key);
    }
    if (instants < LOOK_AHEAD.instantsBeforeHashing || isUnmoved(world, origin)) continue;
    objectsHashed += store.count("Pod") + store.count("Node");
    if (objectsHashed > LOOK_AHEAD.objectsHashed) return undefined;

    const earlier = entryOf(visits, fingerprinter.of(world), () => []);
    const versions = [store.versionOf("Pod"), store.versionOf("Node")];
    const last = earlier.at(-1);
    if (last?.versions.every((version, at) => version === versions[at])) continue;
    if (earlier.push({ atMs: world.nowMs, versions }) === VISITS_OF_A_LOOP)
      return observeRound(world, world.nowMs - last!.atMs);
  }
  return undefined;
}

/** Watches one round, from the first instant at which no pod is starting or stopping: what acts then drives it. */
function observeRound(world: World, periodMs: number): Loop {
  const runInstants = (step: () => void, goOn: () => boolean) => {
    const untilMs = world.nowMs + periodMs;
    for (let next = world.timers.next(); next && next.atMs <= untilMs && goOn(); next = world.timers.next()) {
      world.advanceTo(next.atMs);
      while (world.ready.length > 0) step();
    }
  };
  const isPodInTransit = () => world.timers.all().some(({ key }) => key.startsWith("Pod/"));
  runInstants(() => world.step(), isPodInTransit);
  const observer = new LoopObserver(world);
  runInstants(
    () => observer.step(),
    () => true,
  );
  return observer.describe(periodMs);
}
