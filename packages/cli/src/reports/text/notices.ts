// Can I believe this? What was left out, assumed or found odd.
import { type Doubts, joinDoubts } from "@simsched/core/internal";
import { assumeLines, describeUnmodelled, labelOf } from "../notice-words.ts";
import { columns, indented } from "./layout.ts";
import { dim, yellow } from "./style.ts";

const MOST_OF_A_KIND = 5;

function capped(rows: string[][], verbose: boolean): string[][] {
  if (verbose || rows.length <= MOST_OF_A_KIND) return rows;
  const more = dim(`and ${rows.length - MOST_OF_A_KIND} more; --verbose lists all`);
  return [...rows.slice(0, MOST_OF_A_KIND), [rows[0]![0]!, more]];
}

function pasteLines(results: readonly Doubts[]): string[] {
  const lines = assumeLines(results);
  if (!lines) return [];
  return [
    "",
    "If you know that this does not matter, add to the scenario:",
    ...indented(lines.yaml),
    "or to the command:",
    ...indented([lines.flags]),
    "",
  ];
}

export function noticeLines(results: readonly Doubts[], verbose: boolean): string[] {
  const { unmodelled, notices } = joinDoubts(results);
  const rowsOf = (isDecisive: boolean) =>
    unmodelled
      .filter(({ affects }) => affects.length > 0 === isDecisive)
      .map((entry) => [(isDecisive ? yellow : dim)(labelOf(entry)), describeUnmodelled(entry)]);
  const others = (["race", "warning", "assumption"] as const).flatMap((kind) => {
    const label = kind === "assumption" ? dim(kind) : yellow(kind);
    return capped(
      notices.filter((notice) => notice.kind === kind).map(({ message }) => [label, message]),
      verbose,
    );
  });
  return [...columns([...rowsOf(true), ...capped(rowsOf(false), verbose), ...others]), ...pasteLines(results)];
}
