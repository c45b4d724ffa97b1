// What every format says of a drill.
import {
  counted,
  countOf,
  type DrillProblem,
  type DrillResult,
  type Finding,
  type FindingGroup,
  groupFindings,
  hasNodes,
  listed,
  type Signature,
} from "@simsched/core/internal";
import { noticeNotes } from "./notice-words.ts";
import { formatSeconds } from "./text/time.ts";

export const PROBLEM_WORDS: Record<DrillProblem, string> = {
  outage: "down",
  stranded: "stranded",
  rolloutStalled: "rollout stalls",
  drainBlocked: "blocks drain",
  degraded: "degraded",
};

export const groupLabel = ({ problems, lasting }: FindingGroup): string =>
  lasting
    ? problems.map((problem) => PROBLEM_WORDS[problem]).join(", ")
    : `${PROBLEM_WORDS[problems[0]!]}, then recovers`;

export function downtimeRange(findings: readonly Finding[]): string {
  const times = findings.map(({ downtime = 0 }) => downtime).sort((a, b) => a - b);
  return [...new Set([times[0]!, times.at(-1)!])].map(formatSeconds).join(" to ");
}

const describeSignature = ({ workload, problem, on, recovers }: Signature): string =>
  `${workload}: ${problem}${recovers ? " that recovers" : ""} on ${on}`;

export const triedPhrase = ({ tried, triedByKind }: DrillResult): string =>
  `${counted(tried, "disruption")} tried${Object.entries(triedByKind)
    .filter(([, count]) => count > 0)
    .map(([kind, count], at) => `${at === 0 ? ":" : ";"} ${count} ${kind}`)
    .join("")}`;

/** `2 lasting problems and 1 passing outage, from 5 of 14 disruptions` */
export function drillClosing(result: DrillResult): string {
  const { findings, accepted, tried, status, unsettled } = result;
  if (!hasNodes(result) && findings.length === 0)
    return "the cluster has no node that is up, so there is nothing to drill";
  const known = accepted.length > 0 ? `; the baseline accepts ${counted(accepted.length, "finding")}` : "";
  if (findings.length === 0) {
    const doubt =
      unsettled.length > 0 ? `${unsettled.length} never came to rest` : "not everything could be simulated or tried";
    const nothing = `nothing ${accepted.length > 0 ? "new " : ""}found in ${counted(tried, "disruption")}`;
    return `${nothing}${status === "inconclusive" ? `, but ${doubt}` : ""}${known}`;
  }
  const groups = groupFindings(findings);
  const lasting = countOf(groups, (group) => group.lasting);
  const dips = countOf(groups, (group) => !group.lasting && group.problems[0] === "degraded");
  const parts = [
    ...(lasting > 0 ? [counted(lasting, "lasting problem")] : []),
    ...(groups.length > lasting + dips ? [counted(groups.length - lasting - dips, "passing outage")] : []),
    ...(dips > 0 ? [counted(dips, "passing degradation")] : []),
  ];
  const doubt = status === "inconclusive" ? ", but what is not modelled might prevent that" : "";
  return `${listed(parts)}, from ${new Set(findings.map(({ trial }) => trial)).size} of ${counted(tried, "disruption")}${doubt}${known}`;
}

/** Pairs of a label and a sentence. */
export const drillCaveats = ({ unsettled, skipped, stale }: DrillResult): [string, string][] => [
  ...(unsettled.length > 0 ? [["never at rest", `after ${listed(unsettled)}`] as [string, string]] : []),
  ...skipped.map((what): [string, string] => ["not tried", what]),
  ...stale.map((entry): [string, string] => ["stale in baseline", describeSignature(entry)]),
];

export const drillBasis = ({ seed, samples, tried, heldFixed }: DrillResult): string =>
  samples > tried
    ? `${samples} runs from seed ${seed}: where chance could matter, other orders and slow pods were tried too, and a finding that is not "by chance" came every time. Otherwise: ${heldFixed.join("; ")}.`
    : `One run of each, from seed ${seed}; ${heldFixed.join("; ")}.`;

export const drillNotes = (result: DrillResult): string[] => [
  ...result.earlier.map(({ workload, summary }) => `already so: ${workload}: ${summary}`),
  ...drillCaveats(result).map((caveat) => caveat.join(": ")),
  ...noticeNotes([result]),
  drillBasis(result),
];
