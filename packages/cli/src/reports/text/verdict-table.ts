// Variants against expectations, for runs and proofs alike.
import type { Status } from "@simsched/core/simulation/verdicts";
import { columns, screenWidth, table, tableWidth } from "./layout.ts";
import { dim, green, red, yellow } from "./style.ts";

export interface VerdictRow {
  variant: string;
  /** By expectation. */
  verdicts: Map<string, string>;
  /** By heading. */
  figures: Record<string, string>;
  status: Status;
}

export const statusWord = (status: Status): string =>
  ({ ok: green("ok"), failed: red("NOT OK"), inconclusive: yellow("inconclusive") })[status];

/** Expectations head their columns by name if that fits the screen, and else by number. */
export function verdictTable(rows: readonly VerdictRow[]): string[] {
  const names = [...new Set(rows.flatMap(({ verdicts }) => [...verdicts.keys()]))];
  const figures = Object.keys(rows[0]!.figures);
  const body = rows.map((row) => [
    row.variant,
    ...names.map((name) => row.verdicts.get(name) ?? dim("-")),
    ...figures.map((figure) => row.figures[figure]!),
    statusWord(row.status),
  ]);
  const headed = (labels: string[]) => ["variant", ...labels, ...figures, "result"];
  if (tableWidth([headed(names), ...body]) <= screenWidth()) return table(headed(names), body);
  const numbers = names.map((_, index) => `${index + 1}`);
  const legend = columns([[dim(names.map((name, index) => `${numbers[index]}:\u00a0${name}`).join("  "))]]);
  return [...table(headed(numbers), body), ...legend];
}
