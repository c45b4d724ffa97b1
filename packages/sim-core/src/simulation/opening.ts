// Many runs of one scenario are all alike until the first thing that is left to chance, so that part is played once.
import type { Chooser } from "../engine/choices/chooser.ts";
import { clusterIndex } from "../scheduler/cluster/cluster-index.ts";
import type { Prepared } from "./prepare.ts";
import { Simulation } from "./simulation.ts";

const CHANCE = Symbol("chance");

function meetChance(): never {
  throw CHANCE;
}

export const NO_CHANCE: Chooser = {
  choose: meetChance,
  get noiseSeed() {
    return meetChance();
  },
};

/** The loaded cluster, unless loading it already takes a choice. */
function openingOf(prepared: Prepared): Simulation | undefined {
  try {
    const opening = new Simulation(prepared, NO_CHANCE);
    // Built now, it is forked along, and all runs share what it learns about nodes and selectors.
    opening.world.index(clusterIndex);
    return opening;
  } catch (thrown) {
    if (thrown === CHANCE) return undefined;
    throw thrown;
  }
}

/** As `new Simulation(prepared, chooser)`. Forks share their objects too, and so all that is cached about those. */
export function simulationsOf(prepared: Prepared): (chooser: Chooser) => Simulation {
  const opening = openingOf(prepared);
  return (chooser) => opening?.fork(chooser) ?? new Simulation(prepared, chooser);
}
