import {
  changeRecorder,
  type Prepared,
  prepare,
  type RunResult,
  replayChooser,
  type Scenario,
  Simulation,
  seededChooser,
  simulationsOf,
  type TimelineLine,
  timelineLinesOf,
} from "@simsched/core/internal";
import type { Job } from "./job.ts";

export interface RunSetup {
  scenarios: Scenario[];
  events: boolean;
  replay?: number[];
  /** Gives each run's story too. */
  stories: boolean;
}

export interface RunItem {
  /** A position in `scenarios`. */
  scenario: number;
  seed: number;
}

export const chooserFor = (seed: number, replay?: number[]) =>
  replay ? replayChooser(replay, seed) : seededChooser(seed);

export const runJob: Job<RunSetup, RunItem, { run: RunResult; story?: TimelineLine[] }> = ({
  scenarios,
  events,
  replay,
  stories,
}) => {
  // Items come in order of scenario, so only the latest is worth keeping.
  let latest: { prepared: Prepared; start?: ReturnType<typeof simulationsOf> } | undefined;
  return async ({ scenario: position, seed }) => {
    const scenario = scenarios[position]!;
    // A shared start pays from the second seed on.
    if (latest?.prepared.scenario === scenario) latest.start ??= simulationsOf(latest.prepared);
    else latest = { prepared: await prepare(scenario, { components: stories ? [changeRecorder] : [] }) };
    const chooser = chooserFor(seed, replay);
    const simulation = (latest.start?.(chooser) ?? new Simulation(latest.prepared, chooser)).run();
    const run = simulation.result({ events });
    return stories ? { run, story: timelineLinesOf(simulation.world, scenario.timeline[0]?.atMs) } : { run };
  };
};
