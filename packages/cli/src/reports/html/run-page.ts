import {
  counted,
  listed,
  type PlaybackOptions,
  type RunResult,
  recordPlayback,
  type Scenario,
} from "@simsched/core/internal";
import { commandLine } from "../../command-line.ts";
import type { ScenarioReport, VariantReport } from "../run-report.ts";
import { runTable } from "../run-table.ts";
import { formatSeconds } from "../text/time.ts";
import { batchPage, headlineOf, playbacksOf } from "./batch-page.ts";
import type { Outcome, ScenarioPart } from "./page-data.ts";
import { MOST_WAITING_WORKLOADS, waitingIn } from "./waiting.ts";

/** The means to play a run again. `merge` has none. */
export type Rerun = (run: RunResult) => { scenario: Scenario; isReplay: boolean } & PlaybackOptions;

function outcomeOf({ shown, runs }: VariantReport): Outcome {
  const { ending, endedAt, seed, waits, workloads, loop } = shown;
  const waiting = waitingIn(waits, workloads);
  const hidden = waiting.splice(MOST_WAITING_WORKLOADS).length;
  return {
    caption: `${ending} at ${formatSeconds(endedAt)}${runs.length > 1 ? `, seed ${seed}` : ""}`,
    waiting,
    loop,
    counterexamples: [],
    facts: hidden > 0 ? [["left out", `${counted(hidden, "more waiting workload")}`]] : [],
  };
}

/** Runs that are not as declared come first, then the first variants of each scenario. */
const mostTelling = (reports: readonly ScenarioReport[]): RunResult[] =>
  reports
    .flatMap(({ variants }) => variants.map(({ shown }, position) => ({ shown, position })))
    .sort((a, b) => Number(a.shown.ok) - Number(b.shown.ok) || a.position - b.position)
    .map(({ shown }) => shown);

export async function runPage(
  reports: readonly ScenarioReport[],
  interrupted: boolean,
  rerun?: Rerun,
): Promise<string> {
  // Whoever interrupts a run does not want to wait for it to be played again.
  const playbacks = await playbacksOf(rerun && !interrupted ? mostTelling(reports) : [], async (run, limits) => {
    const { scenario, isReplay, ...options } = rerun!(run);
    const explainFlags = isReplay ? undefined : commandLine(["--variant", run.variant, "--seed", String(run.seed)]);
    return { ...(await recordPlayback(scenario, { ...options, limits })), name: run.variant, explainFlags };
  });
  const scenarios = reports.map((report): ScenarioPart => {
    const table = runTable(report);
    const undrawn = report.variants.filter(({ shown }) => !playbacks.has(shown)).map(({ name }) => name);
    const note = `No playback of ${listed(undrawn)}: \`simsched run SCENARIO --variant NAME --out report.html\` draws one.`;
    return {
      table: undrawn.length > 0 ? { ...table, notes: [note, ...table.notes] } : table,
      headline: headlineOf(table),
      outcomes: report.variants.map(outcomeOf),
      playbacks: report.variants.flatMap(({ shown }) => playbacks.get(shown) ?? []),
    };
  });
  const runs = reports.flatMap(({ variants }) => variants.flatMap((variant) => variant.runs));
  return batchPage("run", scenarios, runs, interrupted);
}
