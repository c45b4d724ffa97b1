import type { Status } from "@simsched/core/internal";
import { type Cell, expectationNames, type Row, STATUS_WORDS } from "../result-table.ts";
import { hasFixedWidth, paragraph, screenWidth, table, tableWidth } from "./layout.ts";
import { dim, green, red, yellow } from "./style.ts";

export const statusWord = (status: Status): string =>
  ({ ok: green, failed: red, inconclusive: yellow })[status](STATUS_WORDS[status]);

/** A verdict that is not as declared has a mark as well as a colour. */
export function verdictWord({ verdict, status, isMet }: Pick<Cell, "verdict" | "status" | "isMet">): string {
  if (status === "ok") return isMet ? green(verdict) : verdict;
  return status === "failed" ? red(`${verdict}!`) : yellow(verdict);
}

/** Expectations head their columns by name if that fits the screen, and else by number. */
export function verdictTable(rows: readonly Row[]): string[] {
  const names = expectationNames(rows);
  const figures = Object.keys(rows[0]!.figures);
  const cellIn = ({ cells }: Row, name: string) =>
    cells.filter((cell) => cell.name === name).map(verdictWord)[0] ?? dim("-");
  const body = rows.map((row) => [
    row.variant,
    ...names.map((name) => cellIn(row, name)),
    ...figures.map((figure) => row.figures[figure]!),
    statusWord(row.status),
  ]);
  const head = (labels: string[]) => ["variant", ...labels, ...figures, "result"];
  if (tableWidth([head(names), ...body]) <= screenWidth()) return table(head(names), body);

  const numbers = names.map((_, index) => `${index + 1}`);
  const legend = paragraph("", names.map((name, index) => `${numbers[index]}=${name}`).join("  ")).map(dim);
  const numbered = [head(numbers), ...body];
  if (!hasFixedWidth() || tableWidth(numbered) <= screenWidth()) return [...table(head(numbers), body), ...legend];
  // Still too wide: the figures get a table of their own.
  const [firstFigure, pastFigures] = [1 + names.length, 1 + names.length + figures.length];
  const [verdictHead, ...verdicts] = numbered.map((cells) => cells.toSpliced(firstFigure, figures.length));
  const [figureHead, ...amounts] = numbered.map((cells) => [cells[0]!, ...cells.slice(firstFigure, pastFigures)]);
  return [...table(verdictHead!, verdicts), ...legend, "", ...table(figureHead!, amounts)];
}
