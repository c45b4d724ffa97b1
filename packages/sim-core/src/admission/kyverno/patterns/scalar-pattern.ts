// The leaves of a pattern: `"?*"`, `">=1Gi & <4Gi"`, `"1-10"`, `"!latest | stable"`, numbers, booleans and null.

import { sumOf } from "../../../support/collections.ts";
import { parseExactDuration } from "../../../support/duration.ts";
import { memoByValue } from "../../../support/memo.ts";
import { compareQuantities, isScalar, parseNumber } from "../values.ts";
import { matchesWildcard } from "./wildcard.ts";

type Test = (value: unknown) => boolean;

const BOUND = String.raw`([-+]?\d+(?:\.\d+)?[A-Za-z]*)`;
const RANGE = new RegExp(`^${BOUND}(!?)-${BOUND}$`);

export const isRange = (text: string): boolean => RANGE.exec(text)?.[2] === "";

function comparison(operator: string, operand: string): Test {
  const operandMs = parseExactDuration(operand);
  return (value) => {
    if (value !== undefined && value !== null && !isScalar(value)) return false;
    const text = String(value ?? 0);
    const valueMs = operandMs === undefined ? undefined : parseExactDuration(text);
    const order = valueMs === undefined ? compareQuantities(text, operand) : valueMs - operandMs!;
    if (order !== undefined) {
      return operator === "!" ? order !== 0 : (operator || "=").includes(order < 0 ? "<" : order > 0 ? ">" : "=");
    }
    return isScalar(value) && (operator === "" || operator === "!") && matchesWildcard(operand, text) === !operator;
  };
}

function term(text: string): Test {
  const [, low = "", outside, high = ""] = RANGE.exec(text) ?? [];
  if (outside !== undefined) {
    const [above, below] = [
      comparison(outside ? ">" : ">=", outside ? high : low),
      comparison(outside ? "<" : "<=", outside ? low : high),
    ];
    return (value) => (outside ? above(value) || below(value) : above(value) && below(value));
  }
  const operator = (text.length > 1 && /^(?:[<>]=?|!)/.exec(text)?.[0]) || "";
  return comparison(operator, text.slice(operator.length).trim());
}

const alternativesOf = memoByValue((pattern) =>
  pattern.split("|").map((alternative) => alternative.split("&").map((part) => term(part.trim()))),
);

/** How many times a value may be read. */
export const termsIn = (pattern: unknown): number =>
  typeof pattern === "string" ? sumOf(alternativesOf(pattern), (tests) => tests.length) : 1;

export function fitsScalarPattern(value: unknown, pattern: unknown): boolean {
  if (value === pattern) return true;
  if (typeof pattern === "string") return alternativesOf(pattern).some((tests) => tests.every((test) => test(value)));
  if (typeof pattern === "number") return typeof value === "string" && parseNumber(value) === pattern;
  return pattern === null && !value;
}
