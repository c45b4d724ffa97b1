import { type PlanOptions, Rehearsal, type Scenario, type Trial, type TrialResult } from "@simsched/core/internal";
import type { Job } from "./job.ts";

export interface DrillSetup {
  scenario: Scenario;
  options: PlanOptions;
}

const rehearsals = new WeakMap<DrillSetup, Promise<Rehearsal>>();

/** Each thread settles the cluster once. The first also lists the trials from it. */
export function rehearsalFor(setup: DrillSetup): Promise<Rehearsal> {
  if (!rehearsals.has(setup)) rehearsals.set(setup, Rehearsal.of(setup.scenario, setup.options));
  return rehearsals.get(setup)!;
}

export const drillJob: Job<DrillSetup, Trial, TrialResult> = (setup) => {
  const rehearsal = rehearsalFor(setup);
  return async (trial) => (await rehearsal).play(trial);
};
