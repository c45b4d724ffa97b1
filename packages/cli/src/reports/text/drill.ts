// A drill for someone on call: what stays broken comes first and in full, what mends itself takes a line.

import {
  counted,
  type DrillResult,
  type FindingGroup,
  groupBy,
  groupFindings,
  notModelled,
  trialPhrases,
  type Wait,
} from "@simsched/core/internal";
import {
  downtimeRange,
  drillBasis,
  drillCaveats,
  drillClosing,
  groupLabel,
  PROBLEM_WORDS,
  triedPhrase,
} from "../drill-words.ts";
import { INTERRUPTED } from "../result-table.ts";
import { columns, joined, paragraph } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, red, yellow } from "./style.ts";
import { statusWord } from "./verdict-table.ts";
import { waitLines } from "./waits.ts";

const MOST_IN_FULL = 8;
const MOST_IN_A_LIST = 10;

function capped(rows: string[][], verbose: boolean): string[] {
  if (verbose || rows.length <= MOST_IN_A_LIST) return columns(rows, 2);
  const more = dim(`  and ${rows.length - MOST_IN_A_LIST} more; --verbose lists all`);
  return [...columns(rows.slice(0, MOST_IN_A_LIST), 2), more];
}

const triggersOf = ({ findings }: FindingGroup, verbose: boolean) =>
  trialPhrases(findings, verbose ? Number.POSITIVE_INFINITY : undefined);

const labelOf = ({ problems }: FindingGroup) => {
  // A stalled rollout is the news; the pod that it waits for is the reason.
  const problem =
    problems[0] === "stranded" ? (problems.slice(1).find((other) => other !== "degraded") ?? "stranded") : problems[0]!;
  return red(PROBLEM_WORDS[problem].toUpperCase());
};

function inFull(group: FindingGroup, verbose: boolean): string[] {
  const { trial, workload, problem, desired, ready, causes, detail, why, doubts } = group.findings[0]!;
  const standing = `${ready} of ${desired} Ready${problem === "outage" ? ", and it does not recover" : ""}`;
  const triggers = triggersOf(group, verbose).map((phrase, at) => [dim(at === 0 ? "on" : "or"), bold(phrase)]);
  return [
    ...paragraph(`${labelOf(group)}  `, `${bold(workload)}: ${standing}`),
    ...columns(triggers, 2),
    ...(group.findings.length > 1 && causes.length > 0 ? paragraph("  ", dim(`After ${trial}:`)) : []),
    ...(causes.length > 0 ? causes.flatMap((cause) => waitLines(cause, 2)) : paragraph("  ", why ?? detail)),
    ...(doubts ? paragraph("  ", yellow(`But ${notModelled(doubts)}, and might prevent it.`)) : []),
  ];
}

function lastingSections(groups: readonly FindingGroup[], verbose: boolean): string[][] {
  const told = verbose ? groups : groups.slice(0, MOST_IN_FULL);
  const rest = groups.slice(told.length);
  const rows = rest.map((group) => [labelOf(group), group.workload, triggersOf(group, false).join("; ")]);
  return [
    ...told.map((group) => inFull(group, verbose)),
    rest.length > 0 ? [`${counted(rest.length, "more lasting problem")}:`, ...capped(rows, false)] : [],
  ];
}

function passingSections(groups: readonly FindingGroup[], verbose: boolean): string[][] {
  const isLone = ({ findings }: FindingGroup) => findings[0]!.desired <= 1;
  const isDip = ({ problems }: FindingGroup) => problems[0] === "degraded";
  const section = (own: readonly FindingGroup[], heading: string, tellsWhy: boolean) => {
    const rows = own.map((group) => {
      const why = tellsWhy ? ` ${dim(group.findings[0]!.why ?? "")}` : "";
      return [group.workload, downtimeRange(group.findings), `on ${triggersOf(group, verbose).join("; ")}.${why}`];
    });
    return own.length > 0
      ? [...paragraph(`${yellow(groupLabel(own[0]!).toUpperCase())}  `, heading), ...capped(rows, verbose)]
      : [];
  };
  return [
    section(
      groups.filter((group) => !isLone(group) && !isDip(group)),
      "in spite of several replicas",
      true,
    ),
    section(groups.filter(isDip), "more than half of its pods at once", true),
    section(groups.filter(isLone), `with one replica ${dim("(--tolerate-outage TIME accepts these)")}`, false),
  ];
}

export function stuckSection(heading: string, stuck: readonly Wait[], remark: string, verbose: boolean): string[] {
  const rows = [...groupBy(stuck, ({ workload }) => workload)].map(([workload, waits]) => [
    workload,
    waits.map(({ summary }) => summary).join(" "),
  ]);
  return rows.length > 0 ? [`${heading}  ${remark}`, ...capped(rows, verbose)] : [];
}

export function drillText(result: DrillResult, interrupted: boolean, verbose: boolean): string[] {
  const { scenario, variant, findings, status } = result;
  const groups = groupBy(groupFindings(findings), ({ lasting }) => lasting);
  const caveats = drillCaveats(result).map(([label, text]) => [yellow(label), text]);
  const closing = drillClosing(result) + (interrupted ? `. ${INTERRUPTED}` : "");
  return joined([
    paragraph("", `${bold(scenario + (variant === "base" ? "" : `, ${variant}`))}: ${triedPhrase(result)}`),
    ...lastingSections(groups.get(true) ?? [], verbose),
    ...passingSections(groups.get(false) ?? [], verbose),
    stuckSection(yellow("ALREADY STUCK"), result.earlier, "before any disruption", verbose),
    [...columns(caveats), ...noticeLines([result], verbose), ...paragraph("", drillBasis(result)).map(dim)],
    paragraph("", `${statusWord(status)}: ${closing}`),
  ]);
}
