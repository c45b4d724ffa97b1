// What every format of the run report is drawn from.
import {
  counted,
  type Decision,
  groupBy,
  listed,
  oneLine,
  type RunResult,
  type TimelineLine,
} from "@simsched/core/internal";
import { formatSeconds } from "./text/time.ts";

export interface VariantReport {
  name: string;
  /** One per seed. */
  runs: RunResult[];
  /** The run that is told: the first that is not ok, else the first. */
  shown: RunResult;
  story?: TimelineLine[];
}

export interface ScenarioReport {
  name: string;
  description?: string;
  /** One sentence on what the results rest on: version, timings, seeds. */
  basis: string;
  /** What the figures cover. */
  span: string;
  decision?: Decision;
  variants: VariantReport[];
}

function describeSpan(runs: readonly RunResult[]): string {
  const from = listed([...new Set(runs.map(({ span }) => formatSeconds(span.from)))]);
  const until = runs.reduce((latest, { span }) => Math.max(latest, span.until), 0);
  const shorter = groupBy(
    runs.filter(({ span }) => span.until < until),
    ({ variant }) => variant,
  );
  const stops = [...shorter].map(([variant, [run]]) => `${variant} at ${formatSeconds(run!.span.until)}`);
  const exception = stops.length > 0 ? ` Those of ${listed(stops)} stop earlier, and do not compare.` : "";
  const cost = runs.some(({ span }) => span.from > 0) ? ", and cost or node-hours from 0s" : "";
  return `Figures count from ${from} until ${formatSeconds(until)}${cost}.${exception}`;
}

/** From the runs of one scenario, which must not be none. */
export function scenarioReport(
  runs: readonly RunResult[],
  timings: readonly string[] = [],
  description?: string,
): ScenarioReport {
  const variants = [...groupBy(runs, ({ variant }) => variant)].map(([name, runs]) => ({
    name,
    runs,
    shown: runs.find(({ ok }) => !ok) ?? runs[0]!,
  }));
  const seeds = variants[0]!.runs;
  const chance = seeds.length > 1 ? counted(seeds.length, "seed") : `seed ${seeds[0]!.seed}`;
  const versions = listed([...new Set(runs.map(({ kubernetes }) => kubernetes))]);
  const basis = `${[`Kubernetes ${versions}`, ...timings, chance].join("; ")}.`;
  return {
    name: runs[0]!.scenario,
    description: description && oneLine(description),
    basis,
    span: describeSpan(runs),
    variants,
  };
}
