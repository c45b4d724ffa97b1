// Lines and tables that fit the terminal.
import { stripVTControlCharacters } from "node:util";
import Table from "cli-table3";
import { dim } from "./style.ts";

const WIDTH_WHEN_PIPED = 120;
const NARROWEST_COLUMN = 12;
const GAP = 2;

/** A pipe has no width: its lines stay whole, for grep. */
const fixedWidth = (): number | undefined => process.stdout.columns || Number(process.env.COLUMNS) || undefined;

export const hasFixedWidth = (): boolean => fixedWidth() !== undefined;

export const screenWidth = (): number => fixedWidth() ?? WIDTH_WHEN_PIPED;

export const widthOf = (text: string): number => stripVTControlCharacters(text).length;

export const indented = (lines: readonly string[], by = 2): string[] =>
  lines.map((line) => (line === "" ? line : " ".repeat(by) + line));

/** Sections are set apart by an empty line. */
export const joined = (sections: readonly (readonly string[])[]): string[] =>
  sections.filter((lines) => lines.length > 0).flatMap((lines, index) => (index > 0 ? ["", ...lines] : lines));

/** Breaks at spaces only, so that names and paths can be copied whole. */
function wrap(text: string, width: number): string[] {
  const lines = [""];
  for (const word of text.split(" ")) {
    const line = lines.at(-1)!;
    if (line !== "" && widthOf(line) + 1 + widthOf(word) > width) lines.push(word);
    else lines[lines.length - 1] = line === "" ? word : `${line} ${word}`;
  }
  return lines;
}

/** `text` after `lead`, with its further lines hanging under its first. */
export function paragraph(lead: string, text: string): string[] {
  if (!hasFixedWidth()) return [lead + text];
  const [first, ...rest] = wrap(text, Math.max(NARROWEST_COLUMN, screenWidth() - widthOf(lead)));
  return [lead + first, ...indented(rest, widthOf(lead))];
}

function columnWidths(rows: readonly (readonly string[])[]): number[] {
  const widths: number[] = [];
  for (const row of rows) for (const [at, cell] of row.entries()) widths[at] = Math.max(widths[at] ?? 0, widthOf(cell));
  return widths;
}

/** Lines up all cells but each row's last, which is prose and wraps. */
export function columns(rows: readonly (readonly string[])[], indent = 0): string[] {
  const widths = columnWidths(rows.map((row) => row.slice(0, -1)));
  return rows.flatMap((row) => {
    const cells = row.slice(0, -1).map((cell, at) => cell + " ".repeat(widths[at]! - widthOf(cell) + GAP));
    return paragraph(" ".repeat(indent) + cells.join(""), row.at(-1) ?? "");
  });
}

export const tableWidth = (rows: readonly (readonly string[])[]): number =>
  columnWidths(rows).reduce((total, width) => total + width + GAP, -GAP);

const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid middle";
const NO_BORDERS = Object.fromEntries(BORDERS.split(" ").map((name) => [name, ""]));

/** As kubectl prints one. When it is too wide, its widest columns are narrowed and their cells wrap. */
export function table(head: readonly string[], rows: readonly (readonly string[])[], indent = 0): string[] {
  const widths = columnWidths([head, ...rows]);
  for (
    let excess = tableWidth([head, ...rows]) + indent - (fixedWidth() ?? Number.POSITIVE_INFINITY);
    excess > 0;
    excess--
  ) {
    const widest = widths.indexOf(Math.max(...widths));
    if (widths[widest]! > NARROWEST_COLUMN) widths[widest]!--;
  }
  const fitted = (cell: string, at: number) =>
    widthOf(cell) <= widths[at]!
      ? cell
      : wrap(cell, widths[at]!)
          .flatMap((line) => chopped(line, widths[at]!))
          .join("\n");
  const rendered = new Table({ chars: NO_BORDERS, style: { "padding-left": 0, "padding-right": GAP, border: [] } });
  rendered.push(head.map(fitted).map(dim), ...rows.map((row) => row.map(fitted)));
  const lines = rendered.toString().split("\n");
  return indented(
    lines.map((line) => line.trimEnd()),
    indent,
  );
}

const chopped = (line: string, width: number): string[] =>
  widthOf(line) <= width
    ? [line]
    : stripVTControlCharacters(line).match(new RegExp(`.{1,${width}}$|.{0,${width - 1}}[-/]|.{${width}}`, "gu"))!;
