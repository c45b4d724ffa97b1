// A small language for shapes. A sound value allocates nothing: paths are built on the way back from a fault.

import { parseDuration } from "../../support/duration.ts";
import type { Problem } from "../../support/input-error.ts";
import { isMap, own } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { suggestionFor } from "../../support/nearest.ts";
import { parseTimeRange, TIME_RANGE_MEND } from "../../support/time-range.ts";
import { isQuantity } from "../quantity.ts";

/** Never gets null or undefined. */
export type Shape = (value: unknown) => Problem[] | undefined;

const LONGEST_SHOWN = 40;

/** Never the text itself, which may be a secret. */
function typeOf(value: unknown): string {
  if (value === null || value === undefined) return "an empty item";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "a map";
  return { string: "text", boolean: "true or false" }[typeof value as string] ?? "a number";
}

const wrongType = (wanted: string, value: unknown, mend?: string): Problem[] => [
  { message: `expected ${wanted}, found ${typeOf(value)}`, mend, path: [] },
];

function wrongValue(wanted: string, value: unknown, mend: string): Problem[] {
  if (typeof value === "object") return wrongType(wanted, value, mend);
  const shown = JSON.stringify(typeof value === "string" ? value.slice(0, LONGEST_SHOWN) : value);
  return [{ message: `${shown} is not ${wanted}`, mend, path: [] }];
}

function gather(found: Problem[] | undefined, key: string | number, more: Problem[] | undefined) {
  return more ? [...(found ?? []), ...more.map((problem) => ({ ...problem, path: [key, ...problem.path!] }))] : found;
}

export const text: Shape = (value) =>
  typeof value === "string"
    ? undefined
    : wrongType("text", value, typeof value === "object" ? undefined : "Put it in quotes.");

export const flag: Shape = (value) =>
  typeof value === "boolean" ? undefined : wrongValue("true or false", value, "Write true or false, without quotes.");

export const integer: Shape = (value) =>
  Number.isSafeInteger(value) ? undefined : wrongValue("a whole number", value, "Write digits, without quotes.");

export const intOrText: Shape = (value) => (typeof value === "string" ? undefined : integer(value));

export const oneOf =
  (...allowed: string[]): Shape =>
  (value) => {
    if (typeof value !== "string" || allowed.includes(value)) return text(value);
    return [{ message: `this is not one of ${allowed.join(", ")}`, mend: suggestionFor(value, allowed), path: [] }];
  };

export const atLeast =
  (least: number): Shape =>
  (value) =>
    integer(value) ??
    (Number(value) < least
      ? [{ message: `${value} is too small`, mend: `Write at least ${least}.`, path: [] }]
      : undefined);

export const intOrPercent: Shape = (value) =>
  Number.isSafeInteger(value) || (typeof value === "string" && /^\d+%$/.test(value))
    ? undefined
    : wrongValue("a count or a percentage", value, "Write 2 or 25%.");

export const quantity: Shape = (value) =>
  isQuantity(value)
    ? undefined
    : wrongValue("a quantity", value, "Write it as Kubernetes does: 250m, 2, 512Mi, 1.5Gi, 1G.");

export const timestamp: Shape = (value) =>
  typeof value === "string" && /^\d{4}-\d\d-\d\dT/.test(value) && !Number.isNaN(Date.parse(value))
    ? undefined
    : wrongValue("a timestamp", value, "Write it as 2025-06-01T12:00:00Z.");

export const duration =
  (word?: string): Shape =>
  (value) =>
    typeof value === "string" && (value === word || parseDuration(value) !== undefined)
      ? undefined
      : wrongValue("a duration", value, `Write a number and a unit: 200ms, 90s, 1h30m${word ? `; or ${word}` : ""}.`);

export const timeRange =
  (word?: string): Shape =>
  (value) =>
    typeof value === "string" && (value === word || parseTimeRange(value))
      ? undefined
      : wrongValue("a duration", value, `${TIME_RANGE_MEND}${word ? `; or ${word}` : ""}.`);

export const amount: Shape = (value) =>
  typeof value === "string" && value.trim() !== "" && Number(value) >= 0 && Number.isFinite(Number(value))
    ? undefined
    : wrongValue("a price", value, 'Write a number in quotes: "0.12".');

export const exitCode: Shape = (value) =>
  typeof value === "string" && /^\d{1,3}$/.test(value) && Number(value) <= 255
    ? undefined
    : wrongValue("an exit code", value, 'Write a number from 0 to 255 in quotes: "1".');

export const list =
  (item: Shape): Shape =>
  (value) => {
    if (!Array.isArray(value)) return wrongType("a list", value, "Start each item with a dash.");
    let found: Problem[] | undefined;
    for (let index = 0; index < value.length; index++) {
      const given = value[index];
      found = gather(found, index, given === null ? wrongType("a value", given, "Remove it.") : item(given));
    }
    return found;
  };

/** A key that ends in `!` or is in `needed` must be there. Keys that are not named have the shape `others`, or any. */
export function map(shapes: Record<string, Shape>, others?: Shape, needed: readonly string[] = []): Shape {
  const byKey = new Map(Object.entries(shapes).map(([key, shape]) => [key.replace(/!$/, ""), shape]));
  const required = Object.keys(shapes)
    .flatMap((key) => (key.endsWith("!") ? [key.slice(0, -1)] : []))
    .concat(needed);
  return (value) => {
    if (!isMap(value)) return wrongType("a map", value);
    let found: Problem[] | undefined;
    for (const key in value) {
      const given = value[key];
      if (given !== null && given !== undefined) found = gather(found, key, (byKey.get(key) ?? others)?.(given));
    }
    for (const key of required) {
      if ((own(value, key) ?? undefined) !== undefined) continue;
      found = gather(found, key, [{ message: "this field is required", mend: `Add ${key}.`, path: [] }]);
    }
    return found;
  };
}

export const allOf = <Value>(value: Value, keys: string): Record<string, Value> =>
  Object.fromEntries(keys.split(/\s+/).map((key) => [key, value]));

/** For the large parts that many objects share. */
export function remembered(shape: Shape): Shape {
  const known = memoByIdentity((value: object) => shape(value));
  return (value) => (typeof value === "object" ? known(value as object) : shape(value));
}
