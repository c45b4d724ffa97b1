import {
  counted,
  groupBy,
  listed,
  PLAYBACK_LIMITS,
  type Playback,
  type PlaybackOptions,
  type RunResult,
  recordPlayback,
  type Scenario,
} from "@simsched/core/internal";
import type { ScenarioReport, VariantReport } from "../run-report.ts";
import { runTable } from "../run-table.ts";
import { formatSeconds } from "../text/time.ts";
import { whatWasNotDone } from "../text/waits.ts";
import { batchPage } from "./batch-page.ts";
import type { Outcome, ScenarioPart } from "./page-data.ts";

/** The means to play a run again. `merge` has none. */
export type Rerun = (run: RunResult) => { scenario: Scenario } & PlaybackOptions;

const MOST_PLAYBACKS = 100;
const MOST_PODS_IN_ALL = 30_000;
const MOST_WAITING_WORKLOADS = 50;

function outcomeOf({ shown, runs }: VariantReport): Outcome {
  const { ending, endedAt, seed, waits, workloads, loop } = shown;
  const newFirst = waits.toSorted((a, b) => Number(a.inInput) - Number(b.inInput));
  const waiting = [...groupBy(newFirst, ({ workload }) => workload)].map(([workload, waits]) => {
    const summary = workloads[workload];
    return {
      workload,
      standing: summary ? `${summary.ready} of ${summary.desired} Ready` : whatWasNotDone(waits),
      waits,
    };
  });
  const hidden = waiting.splice(MOST_WAITING_WORKLOADS).length;
  return {
    caption: `${ending} at ${formatSeconds(endedAt)}${runs.length > 1 ? `, seed ${seed}` : ""}`,
    waiting,
    loop,
    facts: hidden > 0 ? [["left out", `${counted(hidden, "more waiting workload")}`]] : [],
  };
}

/** When there are too many, runs that are not as declared come first, then the first variants of each scenario. */
async function playbacksOf(reports: readonly ScenarioReport[], rerun: Rerun): Promise<Map<RunResult, Playback>> {
  const chosen = reports
    .flatMap(({ variants }) => variants.map(({ shown }, position) => ({ shown, position })))
    .sort((a, b) => Number(a.shown.ok) - Number(b.shown.ok) || a.position - b.position)
    .slice(0, MOST_PLAYBACKS);
  let podsLeft = MOST_PODS_IN_ALL;
  const playbacks = new Map<RunResult, Playback>();
  for (const { shown } of chosen) {
    const { scenario, ...options } = rerun(shown);
    const pods = Math.min(PLAYBACK_LIMITS.pods, Math.floor(podsLeft / (chosen.length - playbacks.size)));
    const playback = await recordPlayback(scenario, { ...options, limits: { pods } });
    playbacks.set(shown, playback);
    podsLeft -= playback.pods.length;
  }
  return playbacks;
}

export async function runPage(
  reports: readonly ScenarioReport[],
  interrupted: boolean,
  rerun?: Rerun,
): Promise<string> {
  // Whoever interrupts a run does not want to wait for it to be played again.
  const playbacks = rerun && !interrupted ? await playbacksOf(reports, rerun) : new Map<RunResult, Playback>();
  const scenarios = reports.map((report): ScenarioPart => {
    const table = runTable(report);
    const undrawn = report.variants.filter(({ shown }) => !playbacks.has(shown)).map(({ name }) => name);
    const note = `No playback of ${listed(undrawn)}: \`simsched run SCENARIO --variant NAME --out report.html\` draws one.`;
    return {
      table: undrawn.length > 0 ? { ...table, notes: [note, ...table.notes] } : table,
      outcomes: report.variants.map(outcomeOf),
      playbacks: report.variants.flatMap(({ shown }) => playbacks.get(shown) ?? []),
    };
  });
  const runs = reports.flatMap(({ variants }) => variants.flatMap((variant) => variant.runs));
  return batchPage("run", scenarios, runs, interrupted);
}
