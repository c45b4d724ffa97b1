import { replayChooser, seededChooser } from "@simsched/core/engine/chooser";
import type { Scenario } from "@simsched/core/scenario/scenario";
import { simulationsOf } from "@simsched/core/simulation/opening";
import { type Prepared, prepare } from "@simsched/core/simulation/prepare";
import type { RunResult } from "@simsched/core/simulation/result";
import { Simulation } from "@simsched/core/simulation/simulation";
import type { Job } from "./job.ts";

export interface RunSetup {
  scenarios: Scenario[];
  events: boolean;
  replay?: number[];
}

export interface RunItem {
  /** A position in `scenarios`. */
  scenario: number;
  seed: number;
}

export const chooserFor = (seed: number, replay?: number[]) =>
  replay ? replayChooser(replay, seed) : seededChooser(seed);

export const runJob: Job<RunSetup, RunItem, RunResult> = ({ scenarios, events, replay }) => {
  // Items come in order of scenario, so only the latest is worth keeping.
  let latest: { prepared: Prepared; start?: ReturnType<typeof simulationsOf> } | undefined;
  return async ({ scenario, seed }) => {
    // Keeping an opening pays from the second seed on.
    if (latest && latest.prepared.scenario === scenarios[scenario]) latest.start ??= simulationsOf(latest.prepared);
    else latest = { prepared: await prepare(scenarios[scenario]!) };
    const chooser = chooserFor(seed, replay);
    return (latest.start?.(chooser) ?? new Simulation(latest.prepared, chooser)).run().result({ events });
  };
};
