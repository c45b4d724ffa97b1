// The story of a scenario in a screenful.

import {
  counted,
  type Decision,
  type RunResult,
  shortened,
  statusOf,
  type TimelineLine,
  withoutSummaries,
} from "@simsched/core/internal";
import { rejectionsOf } from "../decision.ts";
import type { ScenarioReport, VariantReport } from "../run-report.ts";
import { detailOf, runTable } from "../run-table.ts";
import { closingLine } from "./closing.ts";
import { columns, joined, paragraph } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, yellow } from "./style.ts";
import { formatSeconds } from "./time.ts";
import { verdictTable, verdictWord } from "./verdict-table.ts";
import { loopSection, waitsSection } from "./waits.ts";

const MOST_TIMELINE_LINES = 12;
const MOST_WAITING_WORKLOADS = 4;

function timelineRows(story: readonly TimelineLine[], verbose: boolean): string[] {
  const told = verbose ? story : shortened(story, MOST_TIMELINE_LINES);
  const paint = ({ kind, text }: TimelineLine) =>
    kind === "action" ? bold(text) : kind === "warning" ? yellow(text) : text;
  const rows = told.map((line) => [dim(formatSeconds(line.at)), paint(line)]);
  const untold = story.length - told.length;
  return columns(untold > 0 ? [...rows, ["", dim(`and ${untold} more; --verbose tells all`)]] : rows, 2);
}

/** A detail ends with what blocks the run; that is said only once. */
function expectationLines({ expectations, waits }: RunResult, waitsAreShown: boolean, verbose: boolean): string[] {
  const said = new Set(waitsAreShown ? waits.map(({ summary }) => summary) : []);
  const fresh = (detail: string) => {
    const shortened = withoutSummaries(detail, said);
    for (const { summary } of waits) if (detail.includes(summary)) said.add(summary);
    return shortened;
  };
  const remarkable = expectations.filter(
    ({ verdict, declared, excused }) => verbose || (!excused && (verdict !== "held" || declared === "violated")),
  );
  const rows = remarkable.map((result) => {
    const { name, verdict } = result;
    const word = verdictWord({ verdict, status: statusOf([result]), isMet: verdict === "held" });
    return [word, `${bold(name)}: ${fresh(detailOf(result))}`];
  });
  return columns(rows, 2);
}

function variantSection({ name, runs, shown, story }: VariantReport, isTold: boolean, verbose: boolean): string[] {
  const seed = runs.length > 1 ? `, seed ${shown.seed}` : "";
  const head = `${bold(name)}${dim(`  ${shown.ending} at ${formatSeconds(shown.endedAt)}${seed}`)}`;
  const verdicts = expectationLines(shown, isTold, verbose);
  if (!isTold) return verdicts.length > 0 ? [head, ...verdicts] : [];
  const waits = waitsSection(shown, verbose ? Number.POSITIVE_INFINITY : MOST_WAITING_WORKLOADS);
  return joined([[head, ...timelineRows(story ?? [], verbose)], [...loopSection(shown), ...waits], verdicts]);
}

/** The first variant is told in full, and so is any that is not as declared. */
export const isToldInFull = (shown: RunResult, position: number, scenarioCount: number): boolean =>
  !shown.ok || (position === 0 && scenarioCount === 1);

function decisionLines(decision: Decision, isBrief: boolean): string[] {
  const sentences = isBrief ? [] : [...decision.advice, ...rejectionsOf(decision)];
  return [...paragraph("", bold(decision.headline)), ...sentences.flatMap((sentence) => paragraph("  ", sentence))];
}

function scenarioSection(report: ScenarioReport, scenarioCount: number, verbose: boolean): string[] {
  const { name, description, basis, span, decision, variants } = report;
  const runs = variants.flatMap((variant) => variant.runs);
  const isBrief = scenarioCount > 1 && !verbose;
  const sections = variants.map((variant, position) => {
    const isTold = verbose || isToldInFull(variant.shown, position, scenarioCount);
    return isBrief && !isTold ? [] : variantSection(variant, isTold, verbose);
  });
  return joined([
    paragraph("", bold(name) + (description && !isBrief ? `: ${description}` : "")),
    ...sections,
    verdictTable(runTable(report).rows),
    decision ? decisionLines(decision, isBrief) : [],
    [
      ...noticeLines(runs, verbose),
      ...(isBrief ? [] : paragraph("", variants.length > 1 ? `${basis} ${span}` : basis).map(dim)),
    ],
  ]);
}

export function runText(reports: readonly ScenarioReport[], interrupted: boolean, verbose: boolean): string[] {
  const runs = reports.flatMap(({ variants }) => variants.flatMap((variant) => variant.runs));
  const scope = reports.length > 1 ? ` in ${counted(reports.length, "scenario")}` : "";
  const sections = reports.map((report) => scenarioSection(report, reports.length, verbose));
  return joined([...sections, paragraph("", closingLine(runs, "run", scope, interrupted))]);
}
