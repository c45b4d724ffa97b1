// A diff in the terminal: what breaks, the line that does it, and how to mend it.
import type { DiffResult } from "@simsched/core/internal";
import { stuckSection } from "../text/drill.ts";
import { columns, indented, joined, paragraph } from "../text/layout.ts";
import { noticeLines } from "../text/notices.ts";
import { bold, dim, green, red, yellow } from "../text/style.ts";
import { statusWord } from "../text/verdict-table.ts";
import { waitLines } from "../text/waits.ts";
import { yamlLines } from "../text/yaml-lines.ts";
import {
  changesPhrase,
  costPhrase,
  describeDoubts,
  describeFix,
  describeIncident,
  describeLine,
  describeNote,
  diffBasis,
  diffClosing,
  type Incident,
  incidentsOf,
  unsettledNotes,
  whenOf,
} from "./words.ts";

const MOST_TOLD = 8;

function inFull(incident: Incident, verbose: boolean): string[] {
  const { workload, lasting, causes, detail, remark, doubts, causedBy, fix } = incident.worst;
  const label = (lasting ? red : yellow)(incident.label.toUpperCase());
  return [
    ...paragraph(`${label}  `, `${bold(workload)}, on ${whenOf(incident)}`),
    ...(causes.length > 0
      ? causes.flatMap((cause) => waitLines({ ...cause, fields: causedBy ? [] : cause.fields }, 2))
      : paragraph("  ", detail)),
    ...(remark ? paragraph("  ", remark) : []),
    ...(doubts ? paragraph("  ", yellow(describeDoubts(doubts))) : []),
    ...columns(
      [
        ...(causedBy ? [[dim("caused by"), describeLine(causedBy)]] : []),
        ...(fix ? [[dim("fix"), describeFix(fix)]] : []),
      ],
      2,
    ),
    ...(fix && verbose ? indented(yamlLines(fix.variant), 4) : []),
  ];
}

export function diffText(result: DiffResult, verbose: boolean): string[] {
  const capped = <Item>(items: readonly Item[], lines: (told: readonly Item[]) => string[]) => {
    const told = verbose ? items : items.slice(0, MOST_TOLD);
    const more = dim(`  and ${items.length - told.length} more; --verbose lists all`);
    return told.length < items.length ? [...lines(told), more] : lines(told);
  };
  const list = (label: string, incidents: readonly Incident[], describe: (incident: Incident) => string) =>
    capped(incidents, (told) => columns(told.map((incident) => [label, describe(incident)])));
  return joined([
    [
      ...paragraph("", `${bold(result.cluster)}: ${changesPhrase(result)}`),
      ...capped(result.changes, (told) =>
        columns(
          told.map(({ change, object }) => [dim(change), object]),
          2,
        ),
      ),
    ],
    capped(incidentsOf(result.findings), (told) => joined(told.map((incident) => inFull(incident, verbose)))),
    [
      ...list(green("resolved"), incidentsOf(result.resolved), describeIncident),
      ...list(dim("accepted"), incidentsOf(result.accepted), describeIncident),
      ...list(dim("note"), incidentsOf(result.notes), describeNote),
    ],
    stuckSection(yellow("ALREADY STUCK"), result.earlier, "before the change", verbose),
    [
      ...[costPhrase(result) ?? [], unsettledNotes(result).map(yellow)].flat().flatMap((line) => paragraph("", line)),
      ...noticeLines([result], verbose),
      ...paragraph("", diffBasis(result)).map(dim),
    ],
    paragraph("", `${statusWord(result.status)}: ${diffClosing(result)}`),
  ]);
}
