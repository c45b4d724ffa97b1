import { OverBudget } from "../faults.ts";

/** Keeps the work linear, so that callers can charge by length. */
const MOST_RETRIES_PER_CHARACTER = 32;

export const hasWildcard = (text: string): boolean => text.includes("*") || text.includes("?");

/** `*` is any run of characters and `?` is one. */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (!hasWildcard(pattern)) return pattern === text;
  let [inPattern, inText, afterStar, starEnd, retried] = [0, 0, -1, 0, 0];
  while (inText < text.length) {
    const wanted = pattern[inPattern];
    if (wanted === "*") {
      afterStar = ++inPattern;
      starEnd = inText;
    } else if (wanted === "?" || wanted === text[inText]) {
      inText += wanted === "?" && text.codePointAt(inText)! > 0xffff ? 2 : 1;
      inPattern++;
    } else if (afterStar < 0) return false;
    else {
      retried += inText - starEnd;
      if (retried > MOST_RETRIES_PER_CHARACTER * text.length) {
        throw new OverBudget(`a wildcard exceeded its budget of ${MOST_RETRIES_PER_CHARACTER} steps per character`);
      }
      inPattern = afterStar;
      inText = ++starEnd;
    }
  }
  while (pattern[inPattern] === "*") inPattern++;
  return inPattern === pattern.length;
}

export const matchesAnyWildcard = (patterns: readonly string[], text: string): boolean =>
  patterns.some((pattern) => matchesWildcard(pattern, text));
