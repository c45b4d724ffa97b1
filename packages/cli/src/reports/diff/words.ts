// What every format says of a diff.
import {
  type ChangedLine,
  counted,
  type DiffFinding,
  type DiffResult,
  formatLocation,
  groupBy,
  listed,
  notModelled,
  sumOf,
} from "@simsched/core/internal";
import { PROBLEM_WORDS } from "../drill-words.ts";
import { noticeNotes } from "../notice-words.ts";

/** One workload's findings that have the same cause. */
export interface Incident {
  /** It speaks for the others. */
  worst: DiffFinding;
  /** `rollout stalls` */
  label: string;
  /** `the change itself`, `drain Node/a`: one for each kind of trial. */
  triggers: string[];
}

const WORDS = { ...PROBLEM_WORDS, run: "job cannot run" };

function labelOf(own: readonly DiffFinding[]): string {
  const { lasting, problem, trial, causes, signature } = own[0]!;
  if (!lasting) return `${PROBLEM_WORDS[problem]}, then recovers`;
  if (causes.some(({ summary }) => summary.startsWith("The request to "))) return "refused";
  if (signature.on === "run") return WORDS.run;
  // A stalled rollout is the news; the pod that it waits for is the reason.
  const isStalled =
    problem === "stranded" && own.some((other) => other.trial === trial && other.problem === "rolloutStalled");
  return WORDS[isStalled ? "rolloutStalled" : problem];
}

export function incidentsOf(findings: readonly DiffFinding[]): Incident[] {
  const byTrial = [
    ...groupBy(findings, ({ workload, lasting, signature }) => `${workload} ${lasting} ${signature.on}`).values(),
  ];
  const alike = groupBy(byTrial, (own) => [own[0]!.workload, own[0]!.phase, labelOf(own), own[0]!.rules].join(" "));
  return [...alike.values()].map((same) => ({
    worst: same[0]![0]!,
    label: labelOf(same[0]!),
    triggers: same.map(([one]) =>
      one!.phase === "deploy"
        ? "this deploy"
        : `a later ${one!.trial.replace(/^(fail|drain|restart|run) /, (_, verb) => `${verb === "fail" ? "loss" : verb} of `)}`,
    ),
  }));
}

export const whenOf = ({ worst, triggers }: Incident): string =>
  triggers.join(", or ") + (worst.byChance ? ", by chance" : "");

export const describeLine = ({ object, change, field, location }: ChangedLine): string =>
  `${location ? `${formatLocation(location)} ` : ""}${change === "changed" && field ? `${field} of ${object}` : `${object} is ${change}`}`;

export const describeFix = ({ title, tradeOff }: NonNullable<DiffFinding["fix"]>): string =>
  `${title}.${tradeOff ? ` ${tradeOff}` : ""}`;

export const describeDoubts = (doubts: readonly string[]): string =>
  `But ${notModelled(doubts)}, and might prevent it.`;

/** All that is known of it, for formats that have one line. */
export const fullDetail = ({ detail, remark, doubts, causedBy, fix }: DiffFinding): string =>
  [
    detail,
    remark,
    doubts && describeDoubts(doubts),
    causedBy && `Caused by ${describeLine(causedBy)}.`,
    fix && `Fix: ${describeFix(fix)}`,
  ]
    .filter(Boolean)
    .join(" ");

/** `1 changed and 2 removed` */
export const changesPhrase = ({ changes }: DiffResult): string =>
  changes.length === 0
    ? "no object differs"
    : listed(
        [...groupBy(changes, ({ change }) => change)].map(
          ([change, { length }], at) => `${at === 0 ? counted(length, "object") : length} ${change}`,
        ),
      );

/** Undefined when the cluster has no prices. */
export function costPhrase({ costPerHour: { before, after } }: DiffResult): string | undefined {
  if (before === 0 && after === 0) return undefined;
  const [was, is] = [before, after].map((cost) => String(Number(cost.toFixed(3))));
  return was === is ? `Cost per hour: ${was}, as before.` : `Cost per hour: ${was} before, ${is} after.`;
}

export function diffClosing({ status, findings, resolved, accepted, unsettled }: DiffResult): string {
  const count = (some: readonly DiffFinding[]) => incidentsOf(some).length;
  const news = findings.length > 0 ? counted(count(findings), "new problem") : "no new problem found";
  const why = unsettled.length > 0 ? "the cluster never settled" : "not everything could be simulated";
  const doubt = findings.length > 0 ? "what is not modelled might prevent that" : why;
  return [
    status === "inconclusive" ? `${news}, but ${doubt}` : news,
    ...(resolved.length > 0 ? [`${count(resolved)} resolved`] : []),
    ...(accepted.length > 0 ? [`${count(accepted)} accepted by the baseline`] : []),
  ].join("; ");
}

export function diffBasis({ samples, seed, triedByKind, heldFixed }: DiffResult): string {
  const tried = sumOf(Object.values(triedByKind), (count) => count);
  const drills =
    tried > 0
      ? `, and ${counted(tried, "disruption")} tried after ${samples.drilled === samples.deployed ? "each" : `${samples.drilled} of those`}`
      : "";
  return `The change was simulated ${samples.deployed} times from seed ${seed}${drills}; ${heldFixed.join("; ")}.`;
}

export const describeIncident = (incident: Incident): string =>
  `${incident.worst.workload}: ${incident.label}, on ${whenOf(incident)}.`;

export const describeNote = (incident: Incident): string =>
  `${describeIncident(incident)} ${incident.worst.phase === "deploy" ? "A restart did the same before the change." : (incident.worst.why ?? incident.worst.detail)}`;

export const unsettledNotes = ({ unsettled }: DiffResult): string[] =>
  unsettled.length > 0 ? [`the cluster never settled after: ${listed(unsettled)}`] : [];

export const diffNotes = (result: DiffResult): string[] => [
  ...incidentsOf(result.notes).map((incident) => `note: ${describeNote(incident)}`),
  ...result.earlier.map(({ workload, summary }) => `already stuck: ${workload}: ${summary}`),
  ...unsettledNotes(result),
  ...noticeNotes([result]),
  diffBasis(result),
];
