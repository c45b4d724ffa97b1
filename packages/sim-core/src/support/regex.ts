// Go's regular expressions, for both policy engines. RE2 never backtracks, so its work is known before it starts.

import { RE2JS, RE2JSException } from "re2js";
import { memoByValue } from "./memo.ts";

/** A pattern that Go would refuse, or a match that is over the budget. */
export class RegexError extends Error {
  override readonly name = "RegexError";
}

const LONGEST_PATTERN = 10_000;
const LARGEST_EXPANSION = 20_000;
/** Instructions of the compiled pattern times characters of the text, summed over the searches of one call. */
const MOST_STEPS = 50_000_000;
const LONGEST_RESULT = 4_000_000;
const MOST_REMEMBERED = 500;

const PIECE = /\\[xpP]\{\w*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]?|\{(\d+)(?:,(\d*))?\}|./gs;

/** With repetitions written out. It is known before compiling, which could itself be the runaway work. */
function expandedSize(pattern: string): number {
  const groupStarts: number[] = [];
  let [size, lastPiece] = [0, 0];
  for (const [piece, least, most] of pattern.matchAll(PIECE)) {
    if (least !== undefined) {
      size += lastPiece * (Math.max(1, Number(most || least)) - 1);
      continue;
    }
    if (piece === "(") groupStarts.push(size);
    size++;
    lastPiece = piece === ")" ? size - (groupStarts.pop() ?? 0) : 1;
  }
  return size;
}

const compile = memoByValue((pattern): RE2JS => {
  if (pattern.length > LONGEST_PATTERN || expandedSize(pattern) > LARGEST_EXPANSION) {
    throw new RegexError("error parsing regexp: expression too large");
  }
  try {
    return RE2JS.compile(pattern);
  } catch (error) {
    throw error instanceof RE2JSException ? new RegexError(error.message) : error;
  }
}, MOST_REMEMBERED);

/** The most work that one search can take. Throws `RegexError` for a bad pattern. */
export const regexSteps = (pattern: string, text: string): number => compile(pattern).programSize() * (text.length + 1);

/** The work of compiling, whether or not the pattern is remembered. */
export const compileSteps = (pattern: string): number =>
  pattern.length > LONGEST_PATTERN
    ? pattern.length
    : Math.min(expandedSize(pattern), LARGEST_EXPANSION) + pattern.length;

function requireBudget(steps: number): void {
  if (steps > MOST_STEPS) throw new RegexError(`regular expression exceeded its budget of ${MOST_STEPS} steps`);
}

/** Whether the pattern is found anywhere in the text. */
export function regexMatches(pattern: string, text: string): boolean {
  requireBudget(regexSteps(pattern, text));
  return compile(pattern).test(text);
}

interface Found {
  start: number;
  end: number;
  group(numberOrName: string): string;
}

/** Each search may read all the text that is left, and so is charged for it. */
function* search(pattern: string, text: string): Generator<Found> {
  const regex = compile(pattern);
  const matcher = regex.matcher(text);
  const group = (key: string) => {
    const index = /^\d+$/.test(key) ? Number(key) : regex.namedGroups()[key];
    return typeof index === "number" && index <= regex.groupCount() ? (matcher.group(index) ?? "") : "";
  };
  for (let steps = 0, lastEnd = -1; ; lastEnd = matcher.end()) {
    steps += regex.programSize() * (text.length - lastEnd);
    requireBudget(steps);
    if (!matcher.find()) return;
    // Go passes over an empty match that touches the one before it.
    if (matcher.end() > lastEnd) yield { start: matcher.start(), end: matcher.end(), group };
  }
}

/** A negative limit means all. */
export function regexFindAll(pattern: string, text: string, limit = -1): string[] {
  const found: string[] = [];
  for (const { start, end } of search(pattern, text)) {
    if (found.length === limit) break;
    found.push(text.slice(start, end));
  }
  return found;
}

/** Groups are referred to with Go's `$1`, `$name` and braces, unless the replacement is `literal`. */
export function regexReplaceAll(pattern: string, text: string, replacement: string, literal = false): string {
  let [result, copiedTo] = ["", 0];
  const requireRoom = (length: number) => {
    if (length > LONGEST_RESULT) throw new RegexError(`replacement is longer than ${LONGEST_RESULT} characters`);
  };
  for (const { start, end, group } of search(pattern, text)) {
    let length = result.length + replacement.length;
    const expand = (_whole: string, braced?: string, bare?: string) => {
      const key = braced ?? bare;
      const part = key === undefined ? "$" : group(key);
      length += part.length;
      requireRoom(length);
      return part;
    };
    requireRoom(length);
    result +=
      text.slice(copiedTo, start) + (literal ? replacement : replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, expand));
    copiedTo = end;
  }
  return result + text.slice(copiedTo);
}
