// What every format says of a drill.
import { join } from "node:path";
import {
  counted,
  type DrillFix,
  type DrillProblem,
  type DrillResult,
  type Finding,
  type FindingGroup,
  hasNodes,
  listed,
  notModelled,
  type Signature,
  type WaitField,
} from "@simsched/core/internal";
import { commandLine } from "../command-line.ts";
import { fewerNotices } from "./drill-notices.ts";
import { noticeNotes } from "./notice-words.ts";
import { formatSeconds } from "./text/time.ts";

export const PROBLEM_WORDS: Record<DrillProblem, string> = {
  outage: "down",
  stranded: "stranded",
  rolloutStalled: "rollout stalls",
  drainBlocked: "blocks drain",
  degraded: "degraded",
};

/** A stalled rollout or a blocked drain is the news; the pod that it waits for is the reason. */
export function groupLabel({ problems, worst }: FindingGroup): string {
  const waiting = problems.find((problem) => problem === "rolloutStalled" || problem === "drainBlocked");
  const words = PROBLEM_WORDS[worst.problem === "stranded" ? (waiting ?? "stranded") : worst.problem];
  return worst.lasting ? words : `${words}, then recovers`;
}

/** Of those that end by themselves. */
export function downtimeRange(findings: readonly Finding[]): string {
  const times = findings.flatMap(({ downtime }) => downtime ?? []).sort((a, b) => a - b);
  return [...new Set([...times.slice(0, 1), ...times.slice(-1)])].map(formatSeconds).join(" to ");
}

/** What a note's findings come to at their worst, where that is more than a missing replica. */
export function noteRemark(findings: readonly Finding[]): string {
  const down = findings.filter(({ problem, lasting }) => problem === "outage" && lasting);
  const count = new Set(down.map(({ workload }) => workload)).size;
  return count > 0 ? `${count} ${count === 1 ? "goes" : "go"} down` : downtimeRange(findings);
}

/** Those that have a line in a file, and first the one behind the cause. */
export function fieldsToShow(fields: readonly WaitField[], { path }: Finding["cause"]): WaitField[] {
  const isCause = (field: WaitField) => Number(String(field.path) === String(path));
  return fields.filter(({ location }) => location).sort((a, b) => isCause(b) - isCause(a));
}

export function describeFix({ title, tradeOff, playedOn, leaves, doubts }: DrillFix): string {
  return [
    `${title}.`,
    tradeOff ?? [],
    leaves.length === 0
      ? `Tested on ${counted(playedOn.length, "disruption")}.`
      : `It worked on ${playedOn.length - leaves.length} of ${playedOn.length} disruptions, but not on ${listed(leaves, 2)}.`,
    doubts ? `But ${notModelled(doubts)}.` : [],
  ]
    .flat()
    .join(" ");
}

/** For a group without a fix. `folder` is that of `--export`. */
export function lookFurther({ name }: FindingGroup, folder?: string): string {
  const command = commandLine(["simsched", "suggest", join(folder ?? "found", `${name}.yaml`)]);
  return folder === undefined ? `add --export found, then run ${command}` : `run ${command}`;
}

const describeSignature = ({ workload, problem, on, recovers }: Signature): string =>
  `${workload}: ${problem}${recovers ? " that recovers" : ""} on ${on}`;

export const triedPhrase = ({ tried, triedByKind }: DrillResult): string =>
  `${counted(tried, "disruption")} tried${Object.entries(triedByKind)
    .filter(([, count]) => count > 0)
    .map(([kind, count], at) => `${at === 0 ? ":" : ";"} ${count} ${kind}`)
    .join("")}`;

/** `2 weaknesses, from 5 of 14 disruptions` */
export function drillClosing(result: DrillResult): string {
  const { findings, groups, notes, accepted, tried, status, unsettled } = result;
  if (!hasNodes(result) && findings.length === 0)
    return "the cluster has no node that is up, so there is nothing to drill";
  const known = accepted.length > 0 ? `; the baseline accepts ${counted(accepted.length, "finding")}` : "";
  if (findings.length === 0) {
    const doubt =
      unsettled.length > 0 ? `${unsettled.length} never came to rest` : "not everything could be simulated or tried";
    const nothing = `nothing ${accepted.length > 0 ? "new " : ""}found in ${counted(tried, "disruption")}`;
    return `${nothing}${status === "inconclusive" ? `, but ${doubt}` : ""}${known}`;
  }
  const usual = `${counted(notes.length, "thing")} that ${notes.length === 1 ? "is" : "are"} true of every cluster`;
  const weak = groups.length > 0 ? counted(groups.length, "weakness", "weaknesses") : "no weakness";
  const parts = notes.length === 0 ? weak : `${weak}, ${groups.length > 0 ? "and" : "only"} ${usual}`;
  const doubt = status === "inconclusive" ? ", but what is not modelled might prevent that" : "";
  return `${parts}, from ${new Set(findings.map(({ trial }) => trial)).size} of ${counted(tried, "disruption")}${doubt}${known}`;
}

/** Pairs of a label and a sentence. */
export const drillCaveats = ({ unsettled, skipped, stale }: DrillResult): [string, string][] => [
  ...(unsettled.length > 0 ? [["never at rest", `after ${listed(unsettled)}`] as [string, string]] : []),
  ...skipped.map((what): [string, string] => ["not tried", what]),
  ...stale.map((entry): [string, string] => ["stale in baseline", describeSignature(entry)]),
];

export const drillBasis = ({ seed, samples, tried, heldFixed }: DrillResult): string =>
  `${samples > tried ? `${samples} runs` : "One run of each,"} from seed ${seed}; ${heldFixed.join("; ")}.`;

export const drillNotes = (result: DrillResult): string[] => [
  ...result.earlier.map(({ workload, summary }) => `already stuck: ${workload}: ${summary}`),
  ...drillCaveats(result).map((caveat) => caveat.join(": ")),
  ...noticeNotes([fewerNotices(result)]),
  drillBasis(result),
];
