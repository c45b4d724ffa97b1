import { type DiffResult, statusOf } from "@simsched/core/internal";
import { jsonText, plainText } from "../../output.ts";
import type { Renderers } from "../../publish.ts";
import { tableRenderers } from "../renderers.ts";
import type { Cell, ResultTable, Row } from "../result-table.ts";
import { diffMarkdown } from "./markdown.ts";
import type { PlayFinding } from "./page.ts";
import { diffText } from "./text.ts";
import { diffClosing, diffNotes, fullDetail, type Incident, incidentsOf, whenOf } from "./words.ts";

function rowOf(incident: Incident, isAccepted: boolean): Row {
  const { workload, doubts, causedBy } = incident.worst;
  const status = statusOf([{ verdict: doubts ? "inconclusive" : "violated", excused: isAccepted || undefined }]);
  const cell: Cell = {
    name: workload,
    verdict: isAccepted ? "accepted" : incident.label,
    status,
    isMet: false,
    detail: fullDetail(incident.worst),
    // A removed line has no place in the work tree.
    location: causedBy?.change === "removed" ? undefined : causedBy?.location,
  };
  return { variant: whenOf(incident), status, cells: [cell], figures: {} };
}

/** A row for each problem, and one for the diff itself, which stands for all else. */
function diffTable(result: DiffResult): ResultTable {
  const status = result.status === "inconclusive" ? result.status : "ok";
  const open = result.unmodelled.filter(({ affects }) => affects.length > 0).map(({ message }) => message);
  const detail = [`${diffClosing(result)}.`, ...open].join(" ");
  const cell = {
    name: "diff",
    verdict: status === "ok" ? "done" : status,
    status,
    isMet: status === "ok",
    detail,
  } as const;
  const rows = [
    ...incidentsOf(result.findings).map((incident) => rowOf(incident, false)),
    ...incidentsOf(result.accepted).map((incident) => rowOf(incident, true)),
    { variant: "the change", status, cells: [cell], figures: {} } as Row,
  ];
  return { scenario: result.cluster, rows, notes: diffNotes(result) };
}

export const diffRenderers = (result: DiffResult, verbose: boolean | undefined, play: PlayFinding): Renderers => ({
  text: () => plainText(result, (safe) => diffText(safe, verbose ?? false)),
  json: () => jsonText("Diff", result),
  ...tableRenderers(() => [diffTable(result)], { interrupted: false }),
  markdown: () => diffMarkdown(result),
  html: async () => (await import("./page.ts")).diffPage(result, play),
});
