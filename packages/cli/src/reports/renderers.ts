// Each format of a run's or a proof's result. `merge` uses them too, so they need nothing but the results.

import { groupBy, type ReportKind, type Status, worstStatus } from "@simsched/core/internal";
import { checksumOf, type ShardStamp } from "../jobs/shard.ts";
import { jsonText, plainText } from "../output.ts";
import type { Renderers } from "../publish.ts";
import type { Outlines } from "./decision.ts";
import { githubAnnotations } from "./github.ts";
import type { VariantOf } from "./html/proof-page.ts";
import type { Rerun } from "./html/run-page.ts";
import { junitReport } from "./junit.ts";
import { markdownReport } from "./markdown.ts";
import { type ProofView, proofTable } from "./proof-table.ts";
import type { ResultTable } from "./result-table.ts";
import type { ScenarioReport } from "./run-report.ts";
import { runTable } from "./run-table.ts";
import { proofText } from "./text/proof.ts";
import { runText } from "./text/run.ts";

export interface Extent {
  interrupted: boolean;
  shard?: ShardStamp;
  /** A shard hands them on to `merge`. */
  outlines?: Outlines;
}

export const tableRenderers = (sheets: () => ResultTable[], { interrupted }: Extent) => ({
  junit: () => junitReport(sheets(), interrupted),
  markdown: () => markdownReport(sheets(), interrupted),
  github: () => githubAnnotations(sheets()),
});

export function batchJson(kind: ReportKind, result: object, { interrupted, shard, outlines }: Extent): string {
  const report = { ...result, interrupted: interrupted || undefined, shard, outlines: shard && outlines };
  return jsonText(kind, { ...report, checksum: shard && checksumOf(kind, report) });
}

const runsJson = (kind: ReportKind, runs: readonly { status: Status }[], extent: Extent, more?: object) =>
  batchJson(kind, { ok: worstStatus(runs, extent.interrupted) === "ok", runs, ...more }, extent);

export const runRenderers = (
  reports: readonly ScenarioReport[],
  extent: Extent,
  verbose = false,
  rerun?: Rerun,
): Renderers => ({
  text: () => plainText(reports, (safe) => runText(safe, extent.interrupted, verbose)),
  json: () =>
    runsJson(
      "Report",
      reports.flatMap(({ variants }) => variants.flatMap(({ runs }) => runs)),
      extent,
      { decisions: reports.flatMap(({ decision }) => decision ?? []) },
    ),
  ...tableRenderers(() => reports.map(runTable), extent),
  html: async () => (await import("./html/run-page.ts")).runPage(reports, extent.interrupted, rerun),
});

export const proofRenderers = (
  proofs: readonly ProofView[],
  extent: Extent,
  verbose = false,
  variantOf?: VariantOf,
): Renderers => ({
  text: () => plainText(proofs, (safe) => proofText(safe, extent.interrupted, verbose)),
  json: () =>
    runsJson(
      "Proof",
      proofs.map(({ input: _, ...proof }) => proof),
      extent,
    ),
  ...tableRenderers(() => [...groupBy(proofs, ({ scenario }) => scenario).values()].map(proofTable), extent),
  html: async () =>
    (await import("./html/proof-page.ts")).proofPage(proofs, extent.interrupted, extent.outlines, variantOf),
});
