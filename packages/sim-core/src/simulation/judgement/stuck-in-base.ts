import type { Ref } from "../../api/ref.ts";
import { seededChooser } from "../../engine/choices/chooser.ts";
import { InputError } from "../../support/input-error.ts";
import type { Prepared } from "../prepared.ts";
import { Simulation } from "../simulation.ts";
import { problemsOf } from "./problems.ts";

/** An incident may come by chance. */
const SEEDS_TRIED = 16;

function stuckIn(base: Prepared, seed: number): Ref[] {
  try {
    const simulation = new Simulation(base, seededChooser(seed)).run();
    return problemsOf(simulation.world, simulation.ending()).flatMap(({ workloads }) => workloads);
  } catch (error) {
    // A base may be only a template for its variants.
    if (error instanceof InputError) return [];
    throw error;
  }
}

/** Tells whether a workload ends stuck in the base. It plays the base only as often as it takes to answer. */
export function stuckInBaseOf(base: Prepared): (workload: Ref) => boolean {
  const stuck = new Set<Ref>();
  let played = 0;
  return (workload) => {
    for (; !stuck.has(workload) && played < SEEDS_TRIED; played++) {
      for (const ref of stuckIn(base, base.scenario.seed + played)) stuck.add(ref);
    }
    return stuck.has(workload);
  };
}
