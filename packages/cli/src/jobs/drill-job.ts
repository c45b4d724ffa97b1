import { DrillRunner, type PlanOptions, type Scenario, type Trial, type TrialResult } from "@simsched/core/internal";
import type { Job } from "./job.ts";

export interface DrillSetup {
  scenario: Scenario;
  options: PlanOptions;
}

const runners = new WeakMap<DrillSetup, Promise<DrillRunner>>();

/** Each thread settles the cluster once. The first also lists the trials from it. */
export function runnerFor(setup: DrillSetup): Promise<DrillRunner> {
  if (!runners.has(setup)) runners.set(setup, DrillRunner.of(setup.scenario, setup.options));
  return runners.get(setup)!;
}

export const drillJob: Job<DrillSetup, Trial, TrialResult> = (setup) => {
  const runner = runnerFor(setup);
  return async (trial) => (await runner).play(trial);
};
