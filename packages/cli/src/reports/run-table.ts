import {
  countOf,
  type ExpectationResult,
  type Figure,
  figuresFor,
  type RunResult,
  statusOf,
  worstStatus,
} from "@simsched/core/internal";
import { noticeNotes } from "./notice-words.ts";
import { type Cell, NO_LONGER_VIOLATED, type ResultTable } from "./result-table.ts";
import type { ScenarioReport } from "./run-report.ts";

export const detailOf = ({ verdict, declared, detail }: ExpectationResult): string =>
  verdict === "held" && declared === "violated" ? detail + NO_LONGER_VIOLATED : detail;

const share = (alike: number, all: number) => (alike < all ? ` ${alike}/${all}` : "");
const seedOf = ({ seed }: RunResult, runs: readonly RunResult[]) => (runs.length > 1 ? ` (seed ${seed})` : "");

/** Over several seeds, a cell shows the worst verdict and how many runs gave it. */
function expectationCell(runs: readonly RunResult[], position: number): Cell {
  const resultIn = (run: RunResult) => run.expectations[position]!;
  const status = statusOf(runs.map(resultIn));
  const telling = runs.filter((run) => statusOf([resultIn(run)]) === status);
  const worst = telling.find((run) => resultIn(run).verdict !== "held") ?? telling[0]!;
  // `nothing-newly-stuck` is written nowhere, so it points at the field behind what is stuck.
  const fields = worst.waits.flatMap((wait) => (wait.inInput ? [] : wait.fields));
  const { name, verdict, location = fields.find((field) => field.location)?.location } = resultIn(worst);
  const alike = countOf(runs, (run) => resultIn(run).verdict === verdict);
  const detail = detailOf(resultIn(worst)) + seedOf(worst, runs);
  return { name, verdict: verdict + share(alike, runs.length), status, isMet: verdict === "held", detail, location };
}

const endingOf = ({ ending, waits }: RunResult) =>
  ending === "stuck" && waits.every(({ inInput }) => inInput) ? "already stuck" : ending;

function rangeOf(runs: readonly RunResult[], [, key, format]: Figure): string {
  const amounts = runs.map(({ totals }) => totals[key]).sort((a, b) => a - b);
  return [...new Set([format(amounts[0]!), format(amounts.at(-1)!)])].join("..");
}

export function runTable({ name, description, variants, basis, span, decision }: ScenarioReport): ResultTable {
  const allRuns = variants.flatMap(({ runs }) => runs);
  const figures = figuresFor(allRuns.map(({ totals }) => totals));
  const rows = variants.map(({ name, runs, shown: { expectations } }) => ({
    variant: name,
    status: worstStatus(runs),
    cells: expectations.map((_, at) => expectationCell(runs, at)),
    figures: {
      ending: [...new Set(runs.map(endingOf))].join("/"),
      ...Object.fromEntries(figures.map((figure) => [figure[0], rangeOf(runs, figure)])),
    },
  }));
  return { scenario: name, description, decision, rows, span, notes: [...noticeNotes(allRuns), basis] };
}
