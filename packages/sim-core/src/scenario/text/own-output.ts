// What simsched writes and never reads as a cluster or a scenario.
import { isMap } from "../../support/json.ts";

/** The `kind` of each command's JSON. */
const REPORT_KINDS = [
  "Admission",
  "Capacity",
  "Diff",
  "Drill",
  "ExampleCopy",
  "Examples",
  "Explanation",
  "Proof",
  "Report",
  "SnapshotSummary",
  "Starter",
  "Suggestions",
  "Validation",
] as const;

export type ReportKind = (typeof REPORT_KINDS)[number];

export type OwnOutput = "report" | "baseline";

export function ownOutputOf(document: unknown): OwnOutput | undefined {
  if (!isMap(document) || document.apiVersion !== "simsched/v1") return undefined;
  if (document.kind === "DrillBaseline") return "baseline";
  return REPORT_KINDS.some((kind) => kind === document.kind) ? "report" : undefined;
}

export const NOT_AN_INPUT: Record<OwnOutput, { message: string; mend: string }> = {
  report: {
    message: "this is output of simsched, not a scenario or manifests",
    mend: "Name the files that it was made from. To join the reports of shards, use simsched merge.",
  },
  baseline: {
    message: "this is a drill's baseline, not a scenario or manifests",
    mend: "Give it to simsched drill with --baseline.",
  },
};
