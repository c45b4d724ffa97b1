// The operators of conditions. What they do depends on the types of both sides, and a null key never holds.

import { isQuantity } from "../../../api/quantity.ts";
import { parseExactDuration, SECOND_MS } from "../../../support/duration.ts";
import { deepEqual, own } from "../../../support/json.ts";
import type { StepBudget } from "../budget.ts";
import { fitsScalarPattern, isRange } from "../patterns/scalar-pattern.ts";
import { matchesWildcard } from "../patterns/wildcard.ts";
import { compareQuantities, isScalar, parseJson, parseNumber, textOf } from "../values.ts";
import { compareAsVersions } from "./version-range.ts";

type Operator = (key: unknown, value: unknown, budget: StepBudget) => boolean;

const durationMsOf = (side: unknown) =>
  typeof side === "string" && side !== "0" ? parseExactDuration(side) : undefined;
const secondsAsMs = (side: unknown) => (typeof side === "number" ? Math.trunc(side) * SECOND_MS : undefined);
const difference = (a: number | undefined, b: number | undefined) =>
  a === undefined || b === undefined ? undefined : a - b;

function numberOf(side: unknown): number | undefined {
  if (typeof side === "string") return parseNumber(side);
  return typeof side === "number" ? side : undefined;
}

/** Beside a duration, a number counts as seconds. */
function compareDurations(key: unknown, value: unknown): number | undefined {
  const [keyMs, valueMs] = [durationMsOf(key), durationMsOf(value)];
  if (keyMs === undefined && valueMs === undefined) return undefined;
  return difference(keyMs ?? secondsAsMs(key), valueMs ?? secondsAsMs(value));
}

function equals(key: unknown, value: unknown): boolean {
  if (typeof key === "number") return key === numberOf(value);
  if (typeof key !== "string") return deepEqual(key, value);
  const order = compareDurations(key, value);
  if (order !== undefined) return order === 0;
  if (typeof value !== "string") return false;
  return isQuantity(key) ? compareQuantities(key, value) === 0 : matchesWildcard(value, key);
}

function compare(key: unknown, value: unknown): number | undefined {
  const areTexts = typeof key === "string" && typeof value === "string";
  return (
    compareDurations(key, value) ??
    (areTexts ? compareQuantities(key, value) : undefined) ??
    difference(numberOf(key), numberOf(value)) ??
    (areTexts ? compareAsVersions(key, value) : undefined)
  );
}

const ordering =
  (holds: (order: number) => boolean): Operator =>
  (key, value) =>
    holds(compare(key, value) ?? Number.NaN);

/** A text holds a JSON list of strings, or else is the only member. Other JSON is no set at all. */
function membersIn(text: string): string[] | undefined {
  const parsed = /^\s*[[{"\dtfn-]/.test(text) ? parseJson(text) : undefined;
  if (parsed === undefined) return [text];
  if (parsed === null) return [];
  return Array.isArray(parsed) && parsed.every((member) => typeof member === "string") ? parsed : undefined;
}

/** For each member of the key, whether it is in the value. Undefined when the two cannot be compared. */
function memberships(key: unknown, value: unknown, budget: StepBudget): boolean[] | undefined {
  if (!Array.isArray(key) && !isScalar(key)) return undefined;
  const keys = (Array.isArray(key) ? key : [key]).map(textOf);
  const among = (members: string[]) =>
    keys.map((one) =>
      members.some((member) => {
        budget.spendOnText(member.length + one.length);
        return matchesWildcard(member, one) || matchesWildcard(one, member);
      }),
    );
  if (Array.isArray(value)) return among(value.map(textOf));
  if (typeof value !== "string") return Array.isArray(key) && isScalar(value) ? among([String(value)]) : undefined;
  if (keys.length === 1 && (Array.isArray(key) ? keys[0] === value : matchesWildcard(value, keys[0]!))) return [true];
  if (isRange(value)) return keys.map((one) => fitsScalarPattern(one, value));
  const members = membersIn(value);
  return members && (Array.isArray(key) ? among(members) : [members.includes(keys[0]!)]);
}

const membership =
  (quantifier: "some" | "every", wanted: boolean): Operator =>
  (key, value, budget) =>
    memberships(key, value, budget)?.[quantifier]((isIn: boolean) => isIn === wanted) ?? false;

const ORDERINGS: Record<string, Operator> = {
  GreaterThan: ordering((order) => order > 0),
  GreaterThanOrEquals: ordering((order) => order >= 0),
  LessThan: ordering((order) => order < 0),
  LessThanOrEquals: ordering((order) => order <= 0),
};

const CURRENT: Record<string, Operator> = {
  Equals: equals,
  NotEquals: (key, value) => !equals(key, value),
  AnyIn: membership("some", true),
  AllIn: membership("every", true),
  AnyNotIn: membership("some", false),
  AllNotIn: membership("every", false),
  ...ORDERINGS,
};

const FORMER_NAMES: Record<string, string> = { equal: "equals", notequal: "notequals", in: "allin", notin: "anynotin" };

export const OPERATOR_NAMES = Object.keys(CURRENT);

const byLowerName = Object.fromEntries([
  ...Object.entries(CURRENT).map(([name, operator]) => [name.toLowerCase(), operator] as const),
  ...Object.entries(ORDERINGS).map(([name, operator]) => [`duration${name.toLowerCase()}`, operator] as const),
]);

export function operatorNamed(name: string): Operator | undefined {
  const lower = name.toLowerCase();
  return own(byLowerName, own(FORMER_NAMES, lower) ?? lower);
}
