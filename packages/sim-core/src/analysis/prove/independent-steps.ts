// An instant whose steps have nothing to do with each other is one move, such as the first look that each controller
// takes at a running cluster, which only writes status.
//
// The ready tasks are run in one order. If none wakes another, makes a choice, or writes what another reads, then each
// does the same in every order, and all orders end in the same state.

import type { Chooser } from "../../engine/choices/chooser.ts";
import { Footprint } from "../../engine/state/footprint.ts";
import { SCHEDULER } from "../../scheduler/queue/scheduling-queue.ts";
import type { Simulation } from "../../simulation/simulation.ts";

/** Where there is next something to do, and the choices that lead there; undefined if chance may matter on the way. */
export function afterIndependentSteps(origin: Simulation) {
  const {
    ready,
    chooser: { noiseSeed },
  } = origin.world;
  // The order of its queue is a choice that footprints leave out.
  if (ready.length < 2 || ready.all().some(({ kind }) => kind === SCHEDULER)) return undefined;
  const choices: number[] = [];
  let hasChosen = false;
  const chooser: Chooser = {
    noiseSeed,
    choose({ kind }) {
      hasChosen ||= kind !== "race";
      choices.push(0);
      return 0;
    },
  };
  const simulation = origin.fork(chooser);
  const { world } = simulation;
  const earlier = new Footprint();
  for (let left = ready.length - 1; left >= 0; left--) {
    const own = new Footprint();
    world.footprint = own;
    simulation.step();
    world.footprint = undefined;
    const [reads, writes] = [[...own.reads], [...own.writes]];
    const conflicts = reads.some((key) => earlier.writes.has(key)) || writes.some((key) => earlier.reads.has(key));
    if (conflicts || hasChosen || world.ready.length !== left) return undefined;
    for (const key of reads) earlier.reads.add(key);
    for (const key of writes) earlier.writes.add(key);
  }
  const isOver = !simulation.reachWork();
  return hasChosen ? undefined : { simulation, choices, isOver };
}
