import { counted, countOf, type Status, worstStatus } from "@simsched/core/internal";
import { INTERRUPTED } from "../result-table.ts";
import { statusWord } from "./verdict-table.ts";

/** The last line: `ok: 7 of 7 runs as declared`. */
export function closingLine(
  results: readonly { status: Status }[],
  noun: string,
  scope: string,
  interrupted: boolean,
): string {
  const status = worstStatus(results, interrupted);
  const asDeclared = countOf(results, (result) => result.status === "ok");
  return `${statusWord(status)}: ${asDeclared} of ${counted(results.length, noun)}${scope} as declared${interrupted ? `. ${INTERRUPTED}` : ""}`;
}
