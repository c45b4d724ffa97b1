// The user, as a component: creates the new objects, then does what the timeline says.

import { runsAsHook } from "../../api/hooks.ts";
import { makeRef, refOf } from "../../api/ref.ts";
import { chooseTime } from "../../engine/choices/times.ts";
import type { Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../support/input-error.ts";
import type { Scenario, TimelineEntry } from "../scenario.ts";
import { ACTIONS, nameOfEntry, objectsAppliedBy, targetOf, timeRangeOf } from "./actions.ts";
import { applyObjects, recallLastApplied } from "./apply.ts";
import { releaseComponent } from "./release.ts";
import { doubtDrift, withDoubts } from "./request-doubts.ts";
import { refusedRequests } from "./user-request.ts";

const NAME = "timeline";
const SET_UP = "set-up";
/** An apply gives its own notices, and no operator minds a restart. */
const EDITS = new Set(["patch", "scale", "delete"]);

function perform(entry: TimelineEntry, world: World, scenarioName: string): void {
  const action = ACTIONS[entry.action]!;
  const object = targetOf(entry) ?? makeRef("Scenario", undefined, scenarioName);
  world.cause = undefined;
  world.cause = world.report({
    type: "Note",
    reason: "Action",
    object,
    message: action.describe(entry.args),
  });
  // An analysis's own trial has no location, and stands for a change however it is made.
  if (EDITS.has(entry.action) && entry.location) doubtDrift(world, object);
  try {
    if (EDITS.has(entry.action)) withDoubts(world, object, () => action.perform(entry.args, world));
    else action.perform(entry.args, world);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      error.problems.map((problem) => ({ ...problem, location: problem.location ?? entry.location })),
    );
  }
}

/**
 * The tasks of the timeline are `entry N` for all that are first due at that entry's time, `late N` for one that chance
 * has put later in its range, and `repeat N`.
 */
export function timelineComponents({ name, created, applied, lastApplied, timeline }: Scenario): Component[] {
  const later = [...applied, ...timeline.flatMap(objectsAppliedBy)];
  const reapplied = new Set(later.map(refOf));

  function awaitEntry(index: number, world: World): void {
    world.cause = undefined;
    if (index < timeline.length) world.wakeAt(NAME, `entry ${index}`, timeline[index]!.atMs);
  }

  function play(index: number, world: World): void {
    const entry = timeline[index]!;
    perform(entry, world, name);
    if (entry.everyMs !== undefined) world.wakeAt(NAME, `repeat ${index}`, world.nowMs + entry.everyMs);
  }

  function playOrPutOff(index: number, world: World): void {
    const entry = timeline[index]!;
    const atMs = entry.slackMs
      ? chooseTime(world.chooser, "entry", nameOfEntry(entry), timeRangeOf(entry))
      : entry.atMs;
    if (atMs === entry.atMs) play(index, world);
    else world.wakeAt(NAME, `late ${index}`, atMs);
  }

  // Immediate, so that nothing that was already there acts before the policies and budgets exist.
  const setUp: Component = {
    name: SET_UP,
    immediate: true,
    start: (world) => world.wake(SET_UP, ""),
    step(_, world) {
      recallLastApplied(world, lastApplied);
      const unrun = Object.entries(lastApplied).filter(([ref]) => !world.store.get(ref));
      applyObjects(world, created, (object) => reapplied.has(refOf(object)));
      // A dumped object with no status yet, such as a CronJob that never ran, is created here and is no manifest.
      recallLastApplied(world, Object.fromEntries(unrun));
      awaitEntry(0, world);
    },
  };
  const player: Component = {
    name: NAME,
    step(key, world) {
      const [task, position = 0] = key.split(" ");
      let index = Number(position);
      if (task !== "entry") return play(index, world);
      while (timeline[index]?.atMs === world.nowMs) playOrPutOff(index++, world);
      awaitEntry(index, world);
    },
    blockers: refusedRequests,
  };
  return [setUp, player, ...(later.some(runsAsHook) ? [releaseComponent] : [])];
}
