// The story of a scenario in a screenful.
import { countOf, sumOf } from "@simsched/core/objects/collections";
import { counted } from "@simsched/core/objects/phrases";
import type { ExpectationResult, RunResult } from "@simsched/core/simulation/result";
import { BEAT_KINDS, type Beat } from "@simsched/core/simulation/story";
import { contradicts, worstStatus } from "@simsched/core/simulation/verdicts";
import type { ScenarioReport, VariantReport } from "../run-report.ts";
import { columns, indented, joined, paragraph } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, green, red, yellow } from "./style.ts";
import { formatSeconds } from "./time.ts";
import { statusWord, type VerdictRow, verdictTable } from "./verdict-table.ts";
import { loopSection, waitsSection } from "./waits.ts";

const MOST_BEATS = 12;
const MOST_WAITING_WORKLOADS = 4;

function storyLines(story: readonly Beat[], verbose: boolean): string[] {
  const worthiest = story.toSorted((a, b) => BEAT_KINDS.indexOf(a.kind) - BEAT_KINDS.indexOf(b.kind));
  const told = new Set(verbose ? story : worthiest.slice(0, MOST_BEATS));
  const paint = ({ kind, text }: Beat) => (kind === "action" ? bold(text) : kind === "warning" ? yellow(text) : text);
  const rows = story.filter((beat) => told.has(beat)).map((beat) => [dim(formatSeconds(beat.at)), paint(beat)]);
  const untold = story.length - told.size;
  return columns(untold > 0 ? [...rows, ["", dim(`and ${untold} more; --verbose tells all`)]] : rows, 2);
}

function paintVerdict({ verdict, declared }: ExpectationResult, text: string): string {
  if (verdict === "inconclusive") return yellow(text);
  if (contradicts(verdict, declared)) return red(text);
  return verdict === "held" ? green(text) : text;
}

function expectationLines({ expectations }: RunResult, verbose: boolean): string[] {
  const remarkable = expectations.filter(
    ({ verdict, declared }) => verbose || verdict !== "held" || declared === "violated",
  );
  const rows = remarkable.map((result) => {
    const { name, verdict, declared, detail } = result;
    const surprise = verdict === "held" && declared === "violated" ? " This file says that it is violated." : "";
    return [paintVerdict(result, verdict), `${bold(name)}: ${detail}${surprise && `.${surprise}`}`];
  });
  return columns(rows, 2);
}

function variantSection({ name, runs, shown, story }: VariantReport, isTold: boolean, verbose: boolean): string[] {
  const seed = runs.length > 1 ? `, seed ${shown.seed}` : "";
  const head = `${bold(name)}${dim(`  ${shown.ending} at ${formatSeconds(shown.endedAt)}${seed}`)}`;
  const verdicts = expectationLines(shown, verbose);
  if (!isTold) return verdicts.length > 0 ? [head, ...verdicts] : [];
  const waits = waitsSection(shown, verbose ? Number.POSITIVE_INFINITY : MOST_WAITING_WORKLOADS);
  return joined([[head, ...storyLines(story ?? [], verbose)], indented([...loopSection(shown), ...waits]), verdicts]);
}

function verdictCell(results: readonly ExpectationResult[]): string {
  const worst =
    results.find(({ verdict, declared }) => contradicts(verdict, declared)) ??
    results.find(({ verdict }) => verdict !== "held") ??
    results[0]!;
  const alike = countOf(results, ({ verdict }) => verdict === worst.verdict);
  const mark = contradicts(worst.verdict, worst.declared) ? "!" : "";
  return paintVerdict(worst, worst.verdict + (alike < results.length ? ` ${alike}/${results.length}` : "") + mark);
}

function tableLines(variants: readonly VariantReport[]): string[] {
  const allRuns = variants.flatMap(({ runs }) => runs);
  const figures: [heading: string, key: keyof RunResult["totals"], format: (amount: number) => string][] = [
    ["downtime", "downtime", formatSeconds],
    ["evictions", "evictions", String],
    allRuns.some(({ totals }) => totals.cost > 0)
      ? ["cost", "cost", (amount) => amount.toFixed(amount < 1 ? 4 : 2)]
      : ["node-hours", "nodeHours", (amount) => amount.toFixed(2)],
  ];
  const row = ({ name, runs, shown }: VariantReport): VerdictRow => {
    const range = (key: keyof RunResult["totals"], format: (amount: number) => string) => {
      const amounts = runs.map(({ totals }) => totals[key]).sort((a, b) => a - b);
      return [...new Set([format(amounts[0]!), format(amounts.at(-1)!)])].join("..");
    };
    const cells = shown.expectations.map(
      ({ name }, at) => [name, verdictCell(runs.map((run) => run.expectations[at]!))] as const,
    );
    const ending = [...new Set(runs.map((run) => run.ending))].join("/");
    const totals = Object.fromEntries(figures.map(([heading, key, format]) => [heading, range(key, format)]));
    return { variant: name, verdicts: new Map(cells), figures: { ending, ...totals }, status: worstStatus(runs) };
  };
  return verdictTable(variants.map(row));
}

/** The first variant is told in full, and so is any that is not as declared. */
export const isToldInFull = (shown: RunResult, position: number, scenarioCount: number): boolean =>
  !shown.ok || (position === 0 && scenarioCount === 1);

function scenarioSection(report: ScenarioReport, scenarioCount: number, verbose: boolean): string[] {
  const { name, description, timings, variants } = report;
  const runs = variants.flatMap((variant) => variant.runs);
  const isBrief = scenarioCount > 1 && !verbose;
  const sections = variants.map((variant, position) => {
    const isTold = verbose || isToldInFull(variant.shown, position, scenarioCount);
    return isBrief && !isTold ? [] : variantSection(variant, isTold, verbose);
  });
  const seeds = variants[0]!.runs.length > 1 ? counted(variants[0]!.runs.length, "seed") : `seed ${runs[0]!.seed}`;
  return joined([
    paragraph("", bold(name) + (description && !isBrief ? `: ${description}` : "")),
    ...sections,
    tableLines(variants),
    [
      ...noticeLines(runs, verbose),
      ...(isBrief ? [] : paragraph("", dim(`Kubernetes 1.34; ${timings.join("; ")}; ${seeds}.`))),
    ],
  ]);
}

export function runText(reports: readonly ScenarioReport[], verbose: boolean): string[] {
  const runs = reports.flatMap(({ variants }) => variants.flatMap((variant) => variant.runs));
  const asDeclared = sumOf(runs, ({ ok }) => Number(ok));
  const scope = reports.length > 1 ? ` in ${counted(reports.length, "scenario")}` : "";
  const summary = `${statusWord(worstStatus(runs))}: ${asDeclared} of ${counted(runs.length, "run")}${scope} as declared`;
  return joined([...reports.map((report) => scenarioSection(report, reports.length, verbose)), [summary]]);
}
