import { countOf, groupBy, sumOf } from "@simsched/core/support/collections";
import type { Outcome } from "./trials.ts";

export type Result = Omit<Outcome, "verdict"> & { family: string; verdict: Outcome["verdict"] | "failed" };

const VERDICTS = ["agrees", "unconfirmed", "differs", "failed"] as const;
const HEADINGS = ["family", "cases", ...VERDICTS, "like real", "like itself"];
const LEGEND = `unconfirmed: one real run ended as no simulated run does, and the patient repeats did not
failed:      the case could not be played
like real:   how often a simulated run ends as the real one did
like itself: how often two simulated runs end alike, which is all that chance lets a perfect simulator reach`;

function rowOf(family: string, results: readonly Result[]): string[] {
  const shares = results.flatMap(({ shares }) => shares ?? []);
  const mean = (field: "likeness" | "selfLikeness") =>
    shares.length > 0 ? `${Math.round((100 * sumOf(shares, (share) => share[field])) / shares.length)}%` : "";
  const counts = VERDICTS.map((wanted) => countOf(results, ({ verdict }) => verdict === wanted));
  return [family, ...[results.length, ...counts].map(String), mean("likeness"), mean("selfLikeness")];
}

export function summaryOf(results: readonly Result[]): string {
  const families = [...groupBy(results, ({ family }) => family)].map(([family, own]) => rowOf(family, own));
  const lines = [HEADINGS, ...families, rowOf("all", results)].map(([family, ...cells]) =>
    [family!.padEnd(11), ...cells.map((cell, at) => cell.padStart(HEADINGS[at + 1]!.length))].join("  ").trimEnd(),
  );
  return `${lines.join("\n")}\n\n${LEGEND}`;
}
