import { type DrillResult, type Finding, groupBy, notModelled, statusOf, worstStatus } from "@simsched/core/internal";
import { plainText } from "../output.ts";
import type { Renderers } from "../publish.ts";
import { drillMarkdown } from "./drill-markdown.ts";
import { drillClosing, drillNotes } from "./drill-words.ts";
import { batchJson, type Extent, tableRenderers } from "./renderers.ts";
import type { Cell, ResultTable, Row } from "./result-table.ts";
import { drillText } from "./text/drill.ts";

function cellOf({ workload, problem, detail, causes, doubts }: Finding, isAccepted: boolean): Cell {
  return {
    name: `${workload} ${problem}`,
    verdict: isAccepted ? "accepted" : "found",
    status: statusOf([{ verdict: doubts ? "inconclusive" : "violated", excused: isAccepted || undefined }]),
    isMet: false,
    detail: doubts ? `${detail} But ${notModelled(doubts)}, and might prevent it.` : detail,
    location: causes.flatMap(({ fields }) => fields).find(({ location }) => location)?.location,
  };
}

/** A row for each trial that found something, and one for the drill itself, which stands for all the others. */
function drillTable(result: DrillResult): ResultTable {
  const accepted = new Set(result.accepted);
  const trials = [...groupBy([...result.findings, ...accepted], ({ trial }) => trial)].map(([variant, own]): Row => {
    const cells = own.map((finding) => cellOf(finding, accepted.has(finding)));
    return { variant, status: worstStatus(cells), cells, figures: {} };
  });
  const status = result.status === "inconclusive" ? result.status : "ok";
  const verdict = status === "ok" ? "done" : status;
  const cell = { name: "drill", verdict, status, isMet: status === "ok", detail: drillClosing(result) } as const;
  const whole: Row = { variant: result.variant, status, cells: [cell], figures: {} };
  return { scenario: result.scenario, rows: [...trials, whole], notes: drillNotes(result) };
}

export function drillRenderers(result: DrillResult, extent: Extent, verbose = false): Renderers {
  const { interrupted, shard } = extent;
  // Another shard may have found what this one takes for stale.
  const told = shard ? { ...result, stale: [] } : result;
  return {
    text: () => plainText(told, (safe) => drillText(safe, interrupted, verbose)),
    json: () => batchJson("Drill", result, extent),
    ...tableRenderers(() => [drillTable(told)], extent),
    markdown: () => drillMarkdown(told, interrupted),
    html: async () => (await import("./html/drill-page.ts")).drillPage(told, interrupted),
  };
}
