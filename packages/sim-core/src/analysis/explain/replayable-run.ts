// A finished run, and the means to play it again up to any point.

import type { Ref } from "../../api/ref.ts";
import { seededChooser } from "../../engine/choices/chooser.ts";
import type { LoggedEvent } from "../../engine/event-log.ts";
import type { Locate, Scenario } from "../../scenario/scenario.ts";
import type { SchedulerObserver } from "../../scheduler/extensions.ts";
import { type Extensions, prepare } from "../../simulation/prepare.ts";
import { type RunEvent, type RunResult, runEventsOf } from "../../simulation/result/result.ts";
import { locateWaits } from "../../simulation/result/waits.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { objectHistory } from "./object-history.ts";

export interface ExplainOptions {
  /** Default: the scenario's. */
  seed?: number;
  atMs?: number;
  locate?: Locate;
  extensions?: Extensions;
}

export interface ReplayableRun extends ExplainOptions {
  subject: Ref;
  finished: Simulation;
  result: RunResult;
  /** The same run at its start. */
  replay(observer?: SchedulerObserver): Promise<Simulation>;
}

export async function replayableRunOf(
  scenario: Scenario,
  subject: Ref,
  options: ExplainOptions,
): Promise<ReplayableRun> {
  const { seed = scenario.seed, extensions = {}, locate } = options;
  const replay = async (observer?: SchedulerObserver) => {
    const components = [...(extensions.components ?? []), objectHistory];
    const scheduler = { ...extensions.scheduler, observer };
    return new Simulation(await prepare(scenario, { ...extensions, components, scheduler }), seededChooser(seed));
  };
  const finished = (await replay()).run();
  const unlocated = finished.result({ events: false });
  const result = locate ? { ...unlocated, waits: locateWaits(unlocated.waits, locate) } : unlocated;
  return { ...options, subject, finished, result, replay };
}

export function headingOf({
  subject,
  result: { scenario, variant, kubernetes, seed, ending, unmodelled, notices },
}: ReplayableRun) {
  return { scenario, variant, kubernetes, seed, ending, unmodelled, notices, subject };
}

/** Kubernetes' own events, without those that only repeat the one before. */
export function asRunEvents(events: readonly LoggedEvent[]): RunEvent[] {
  const all = runEventsOf(events);
  return all.filter(({ message }, position) => message !== all[position - 1]?.message);
}
