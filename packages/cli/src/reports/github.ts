// GitHub Actions' workflow commands, which put each failure at its line in a pull request.
import { relative, resolve } from "node:path";
import { counted } from "@simsched/core/internal";
import { safeText } from "../safe-text.ts";
import { type Cell, detailWithCommand, type ResultTable } from "./result-table.ts";

const message = (text: string) => safeText(text).replaceAll("%", "%25");
const property = (text: string) => message(text).replaceAll(":", "%3A").replaceAll(",", "%2C");

/** GitHub shows this many errors for a step, and drops the rest without a word. */
const MOST_ERRORS = 10;

function errorLine(scenario: string, variant: string, cell: Cell): string {
  const { name, verdict, location } = cell;
  const root = process.env.GITHUB_WORKSPACE ?? process.cwd();
  const file = location && property(relative(root, resolve(location.file)).replaceAll("\\", "/"));
  const place = location ? `file=${file},line=${location.line},col=${location.column},` : "";
  const title = property(`${scenario}, ${variant}: ${name} ${verdict}`);
  return `::error ${place}title=${title}::${message(detailWithCommand(cell))}\n`;
}

/** Failures come before what is inconclusive, and scenarios take turns, so that one does not hide the others. */
export function githubAnnotations(sheets: readonly ResultTable[]): string {
  const errors = (["failed", "inconclusive"] as const).flatMap((status) =>
    sheets
      .flatMap(({ scenario, rows }) =>
        rows
          .flatMap(({ variant, cells }) =>
            cells.filter((cell) => cell.status === status).map((cell) => errorLine(scenario, variant, cell)),
          )
          .map((line, turn) => ({ line, turn })),
      )
      .sort((a, b) => a.turn - b.turn)
      .map(({ line }) => line),
  );
  const hidden = errors.splice(MOST_ERRORS).length;
  const rest = `::warning title=simsched::Not annotated: ${counted(hidden, "more problem")}. GitHub shows ${MOST_ERRORS} for a step; the report has all.\n`;
  return errors.join("") + (hidden > 0 ? rest : "");
}
