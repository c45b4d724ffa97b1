// A drill for someone on call: the worst causes come first and in full, and what every cluster has takes a line.

import {
  counted,
  type DrillGroup,
  type DrillResult,
  type Finding,
  findingsIn,
  groupBy,
  holderRows,
  listed,
  nameOfRef,
  notModelled,
  trialPhrases,
  type Wait,
} from "@simsched/core/internal";
import { fewerNotices } from "../drill-notices.ts";
import {
  describeFix,
  drillBasis,
  drillCaveats,
  drillClosing,
  fieldsToShow,
  groupLabel,
  lookFurther,
  noteRemark,
  triedPhrase,
} from "../drill-words.ts";
import { INTERRUPTED } from "../result-table.ts";
import { columns, joined, paragraph, screenWidth } from "./layout.ts";
import { noticeLines } from "./notices.ts";
import { bold, dim, green, red, yellow } from "./style.ts";
import { formatSeconds } from "./time.ts";
import { statusWord } from "./verdict-table.ts";
import { waitLines } from "./waits.ts";

export interface DrillStyle {
  verbose?: boolean;
  /** Where the scenarios are exported to. */
  folder?: string;
}

/** The first cause is told in full, and so are those after it for as long as all fit in this many lines. */
const LINES_IN_FULL = 18;
const CAUSED_BY_WAITS = ["rule", "noRoom", "noOtherNode"];
const MOST_DETAILS = 3;
const MOST_IN_A_LIST = 10;

function capped(rows: string[][], verbose: boolean): string[] {
  if (verbose || rows.length <= MOST_IN_A_LIST) return columns(rows, 2);
  const more = dim(`  and ${rows.length - MOST_IN_A_LIST} more; --verbose lists all`);
  return [...columns(rows.slice(0, MOST_IN_A_LIST), 2), more];
}

const labelOf = (group: DrillGroup) => (group.worst.lasting ? red : yellow)(groupLabel(group).toUpperCase());

const all = Number.POSITIVE_INFINITY;

function standingOf({ problem, lasting, ready, desired, fewestReady = 0, downtime = 0 }: Finding): string {
  if (!lasting) return `${fewestReady} of ${desired} Ready for ${formatSeconds(downtime)}`;
  return `${ready} of ${desired} Ready${problem === "outage" ? ", and it does not recover" : ""}`;
}

/** The nodes that come nearest, what holds most of their room, and the field to look at. */
function shortened(wait: Wait, cause: Finding["cause"]): Wait {
  const { details, holders, workload, fields } = wait;
  const held = holderRows(holders, workload);
  const nodes = details.slice(0, details.length - held.length);
  const most = held.length > 0 ? 1 : MOST_DETAILS;
  const shown = [...nodes.slice(0, most), ...held.slice(0, MOST_DETAILS - most)];
  const more = shown.length < details.length ? [[dim("--verbose has more")]] : [];
  return { ...wait, details: [...shown, ...more], fields: fieldsToShow(fields, cause).slice(0, 1) };
}

function inFull(group: DrillGroup, findings: readonly Finding[], { verbose, folder }: DrillStyle): string[] {
  const { title, workloads, worst, fix } = group;
  const { trial, workload, cause, detail, why, doubts } = worst;
  // Where replicas went down together, what they wait for afterwards is not the cause.
  const waits = why && !CAUSED_BY_WAITS.includes(cause.type) ? [] : worst.causes;
  const own = findingsIn(group, findings);
  const lead = (word: string) => `  ${word}  `;
  const others = workloads.slice(1);
  const after = own.some((other) => other.trial !== trial) ? ` After ${trial}:` : "";
  return [
    ...paragraph(`${labelOf(group)}  `, `${bold(workload)}: ${standingOf(worst)}`),
    ...(others.length > 0 ? paragraph(lead(dim("and")), listed(others, verbose ? all : 3)) : []),
    ...paragraph(lead(dim("on ")), bold(trialPhrases(own, verbose ? all : undefined).join("; "))),
    ...paragraph(lead(dim("why")), waits.length > 0 ? `${title}.${after}` : `${title}. ${why || detail}`),
    ...waits.flatMap((wait) => waitLines(verbose ? wait : shortened(wait, cause), 7)),
    ...(doubts ? paragraph(lead(yellow("but")), `${notModelled(doubts)}, and might prevent it.`) : []),
    ...(fix
      ? paragraph(lead(green("fix")), describeFix(fix))
      : paragraph(
          lead(dim("fix")),
          `${fix === null ? "None found" : "Not looked for"}. To look further, ${lookFurther(group, folder)}`,
        )),
  ];
}

/** Groups with the same title share a line, since thirty budgets are often wrong in one way. */
function inBrief(groups: readonly DrillGroup[]): string[] {
  const rows = [...groupBy(groups, (group) => groupLabel(group) + group.title).values()].map((alike) => {
    const workloads = [...new Set(alike.flatMap((group) => group.workloads))];
    return [labelOf(alike[0]!), `${alike[0]!.title}: ${listed(workloads.map(nameOfRef), 3)}`];
  });
  const heading = `${counted(groups.length, "more weakness", "more weaknesses")} ${dim("(--verbose tells each in full)")}`;
  return groups.length > 0 ? [heading, ...capped(rows, false)] : [];
}

function groupSections({ groups, findings }: DrillResult, style: DrillStyle): string[][] {
  const told: string[][] = [];
  for (const group of groups) {
    const lines = inFull(group, findings, style);
    if (!style.verbose && told.length > 0 && told.flat().length + lines.length > LINES_IN_FULL) break;
    told.push(lines);
  }
  return [...told, inBrief(groups.slice(told.length))];
}

/** As many names as fit on the line. */
function noteLine(note: DrillGroup, findings: readonly Finding[], verbose: boolean): string[] {
  const remark = noteRemark(findingsIn(note, findings));
  const lead = `${note.title}${remark && ` (${remark})`}: `;
  if (verbose) return paragraph("  ", lead + listed(note.workloads, all));
  const names = note.workloads.map(nameOfRef);
  const shortestFirst = names.toSorted((a, b) => a.length - b.length);
  const lists = [...[4, 3, 2].map((most) => listed(names, most)), listed(shortestFirst, 2)];
  return paragraph("  ", lead + (lists.find((list) => `  ${lead}${list}`.length <= screenWidth()) ?? lists.at(-1)));
}

function noteSection({ notes, findings }: DrillResult, verbose: boolean): string[] {
  const heading = `${yellow("TRUE OF EVERY CLUSTER")}  ${dim("--verbose names all; --baseline FILE --update-baseline accepts what you know of")}`;
  return notes.length > 0 ? [heading, ...notes.flatMap((note) => noteLine(note, findings, verbose))] : [];
}

export function stuckSection(heading: string, stuck: readonly Wait[], remark: string, verbose: boolean): string[] {
  const rows = [...groupBy(stuck, ({ workload }) => workload)].map(([workload, waits]) => [
    workload,
    waits.map(({ summary }) => summary).join(" "),
  ]);
  return rows.length > 0 ? [`${heading}  ${remark}`, ...capped(rows, verbose)] : [];
}

export function drillText(result: DrillResult, interrupted: boolean, style: DrillStyle): string[] {
  const { scenario, variant, status } = result;
  const { verbose = false } = style;
  const caveats = drillCaveats(result).map(([label, text]) => [yellow(label), text]);
  const closing = drillClosing(result) + (interrupted ? `. ${INTERRUPTED}` : "");
  return joined([
    paragraph("", `${bold(scenario + (variant === "base" ? "" : `, ${variant}`))}: ${triedPhrase(result)}`),
    ...groupSections(result, style),
    noteSection(result, verbose),
    stuckSection(yellow("ALREADY STUCK"), result.earlier, "before any disruption", verbose),
    [
      ...columns(caveats),
      ...noticeLines([verbose ? result : fewerNotices(result)], verbose),
      ...paragraph("", drillBasis(result)).map(dim),
    ],
    paragraph("", `${statusWord(status)}: ${closing}`),
  ]);
}
