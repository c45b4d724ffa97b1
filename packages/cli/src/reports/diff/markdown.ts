// A diff as a pull-request comment: the answer in a line, a few lines for each problem, and the rest folded away.
import type { DiffResult } from "@simsched/core/internal";
import { MARKS, markdownDetails, markdownText } from "../markdown.ts";
import {
  changesPhrase,
  costPhrase,
  describeDoubts,
  describeFix,
  describeIncident,
  describeLine,
  diffClosing,
  diffNotes,
  type Incident,
  incidentsOf,
  unsettledNotes,
  whenOf,
} from "./words.ts";

const MOST_TOLD = 5;
const MOST_FOLDED = 30;
/** With these three, a comment stays under GitHub's 65,536 characters. */
const LONGEST_LINE = 400;

const line = (text: string) => markdownText(text.length > LONGEST_LINE ? `${text.slice(0, LONGEST_LINE)}…` : text);

function bullets<Item>(items: readonly Item[], most: number, write: (item: Item) => string): string[] {
  const more = items.length > most ? [`and ${items.length - most} more`] : [];
  return [...items.slice(0, most).map(write), ...more].map((text) => `- ${text}`);
}

function problem(incident: Incident): string {
  const { workload, detail, remark, doubts, causedBy, fix } = incident.worst;
  return [
    `**${line(workload)}: ${incident.label}**, on ${line(whenOf(incident))}. ${line(detail)}`,
    ...(remark ? [line(remark)] : []),
    ...(doubts ? [line(describeDoubts(doubts))] : []),
    ...(causedBy ? [`Caused by ${line(describeLine(causedBy))}`] : []),
    ...(fix ? [`Fix: ${line(describeFix(fix))}`] : []),
  ].join("\n  - ");
}

export function diffMarkdown(result: DiffResult): string {
  const open = [
    ...unsettledNotes(result),
    ...result.unmodelled.filter(({ affects }) => affects.length > 0).map(({ message }) => message),
  ];
  const summary = [`On ${result.cluster}: ${changesPhrase(result)}.`, costPhrase(result) ?? ""];
  const blocks = [
    `### ${MARKS[result.status]} simsched: ${diffClosing(result)}`,
    bullets(incidentsOf(result.findings), MOST_TOLD, problem).join("\n"),
    result.status === "inconclusive"
      ? bullets(open, MOST_TOLD, (text) => `**Not known:** ${line(text)}`).join("\n")
      : "",
    bullets(incidentsOf(result.resolved), MOST_TOLD, (one) => `**Resolved:** ${line(describeIncident(one))}`).join(
      "\n",
    ),
    line(summary.join(" ")),
    ...markdownDetails("What this rests on", bullets(diffNotes(result), MOST_FOLDED, line)),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
