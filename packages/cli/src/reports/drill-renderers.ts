import {
  type DrillGroup,
  type DrillResult,
  type Finding,
  type FindingGroup,
  findingsIn,
  groupFindings,
  listed,
  notModelled,
  type ScenarioSource,
  statusOf,
  trialPhrases,
} from "@simsched/core/internal";
import { plainText } from "../output.ts";
import type { Renderers } from "../publish.ts";
import { drillMarkdown } from "./drill-markdown.ts";
import { describeFix, drillClosing, drillNotes, fieldsToShow, groupLabel } from "./drill-words.ts";
import { batchJson, type Extent, tableRenderers } from "./renderers.ts";
import type { Cell, ResultTable, Row } from "./result-table.ts";
import { type DrillStyle, drillText } from "./text/drill.ts";

function rowOf(group: FindingGroup & Pick<DrillGroup, "fix">, among: readonly Finding[], isAccepted: boolean): Row {
  const { name, title, workloads, worst, fix } = group;
  const { cause, causes, doubts } = worst;
  const sentences = [
    `${listed(workloads)}: ${groupLabel(group)}, on ${trialPhrases(findingsIn(group, among)).join("; ")}.`,
    `After ${worst.trial}, ${worst.workload}: ${worst.detail}`,
    doubts ? `But ${notModelled(doubts)}, and might prevent it.` : [],
    fix ? `Fix: ${describeFix(fix)}` : [],
  ];
  const cell: Cell = {
    name: title,
    verdict: isAccepted ? "accepted" : "found",
    status: statusOf([{ verdict: doubts ? "inconclusive" : "violated", excused: isAccepted || undefined }]),
    isMet: false,
    detail: sentences.flat().join(" "),
    location: fieldsToShow(
      causes.flatMap(({ fields }) => fields),
      cause,
    )[0]?.location,
  };
  return { variant: isAccepted ? `${name}-accepted` : name, status: cell.status, cells: [cell], figures: {} };
}

/** A row for each cause, and one for the drill itself, which stands for all the trials that found nothing. */
function drillTable(result: DrillResult): ResultTable {
  const { groups, notes, findings, accepted } = result;
  const found = [
    ...[...groups, ...notes].map((group) => rowOf(group, findings, false)),
    ...groupFindings(accepted).map((group) => rowOf(group, accepted, true)),
  ];
  const status = result.status === "inconclusive" ? result.status : "ok";
  const verdict = status === "ok" ? "done" : status;
  const cell = { name: "drill", verdict, status, isMet: status === "ok", detail: drillClosing(result) } as const;
  const whole: Row = { variant: result.variant, status, cells: [cell], figures: {} };
  return { scenario: result.scenario, rows: [...found, whole], notes: drillNotes(result) };
}

export function drillRenderers(
  result: DrillResult,
  extent: Extent,
  style: DrillStyle = {},
  source?: ScenarioSource,
): Renderers {
  const { interrupted, shard } = extent;
  // Another shard may have found what this one takes for stale.
  const told = shard ? { ...result, stale: [] } : result;
  return {
    text: () => plainText(told, (safe) => drillText(safe, interrupted, style)),
    json: () => batchJson("Drill", result, extent),
    ...tableRenderers(() => [drillTable(told)], extent),
    markdown: () => drillMarkdown(told, interrupted),
    html: async () => (await import("./html/drill-page.ts")).drillPage(told, interrupted, source),
  };
}
