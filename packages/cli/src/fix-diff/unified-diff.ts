import { NoDiff } from "@simsched/core/internal";
import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk, structuredPatch } from "diff";
import { safeText } from "../safe-text.ts";
import { privateLines } from "./private-lines.ts";

/** `git apply` needs at least one line. */
const CONTEXT_LINES = [3, 2, 1];

const covers = (lines: ReadonlySet<number>, start: number, count: number) =>
  [...lines].some((line) => line >= start && line < start + count);

const isPrintable = (line: string) => {
  const plain = line.replace(/\t|\r$/g, "");
  return safeText(plain) === plain;
};

/** With as much context as shows nothing private. `path` has forward slashes. Throws `NoDiff`. */
export function unifiedDiff(path: string, before: string, after: string): string {
  const [old, current] = [privateLines(before), privateLines(after)];
  const isOpen = ({ oldStart, oldLines, newStart, newLines, lines }: StructuredPatchHunk) =>
    !covers(old, oldStart, oldLines) && !covers(current, newStart, newLines) && lines.every(isPrintable);
  // `patch` ends a name at its first space, unless a tab and a label follow it.
  const [oldLabel, newLabel] = path.includes(" ") ? ["current", "fixed"] : [];
  for (const context of CONTEXT_LINES) {
    const patch = structuredPatch(`a/${path}`, `b/${path}`, before, after, oldLabel, newLabel, { context });
    if (patch.hunks.every(isOpen)) return formatPatch(patch, FILE_HEADERS_ONLY);
  }
  throw new NoDiff(`A diff of ${path} would show a line that may hold a secret. Make the change by hand.`);
}
