// The seeds of a batch start from forks of one loaded cluster, which saves about a third of their time.
import type { Chooser } from "../engine/choices/chooser.ts";
import { schedulerCache } from "../scheduler/cache-index.ts";
import type { Prepared } from "./prepared.ts";
import { Simulation } from "./simulation.ts";

const CHANCE = Symbol("chance");

function meetChance(): never {
  throw CHANCE;
}

const NO_CHANCE: Chooser = {
  choose: meetChance,
  get noiseSeed() {
    return meetChance();
  },
};

/** The loaded cluster, unless loading it already takes a choice. */
function loadedOnce(prepared: Prepared): Simulation | undefined {
  try {
    const loaded = new Simulation(prepared, NO_CHANCE);
    // Built now, it is forked along, and all runs share what it learns about nodes and selectors.
    loaded.world.index(schedulerCache);
    return loaded;
  } catch (thrown) {
    if (thrown === CHANCE) return undefined;
    throw thrown;
  }
}

/** As `new Simulation(prepared, chooser)`. Forks share their objects too, and so all that is cached about those. */
export function simulationsOf(prepared: Prepared): (chooser: Chooser) => Simulation {
  const loaded = loadedOnce(prepared);
  return (chooser) => loaded?.fork(chooser) ?? new Simulation(prepared, chooser);
}
