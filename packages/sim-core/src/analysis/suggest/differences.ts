// The fields in which two forms of an object differ.

import type { FieldPath } from "../../support/input-error.ts";
import { deepEqual, isMap, valueAt } from "../../support/json.ts";

export interface Difference {
  path: FieldPath;
  /** Undefined for a field that is removed. */
  value: unknown;
}

/** A list that differs counts as one field, and so does a map that is removed. */
export function differences(before: unknown, after: unknown, path: FieldPath = []): Difference[] {
  if (deepEqual(before, after)) return [];
  if (!isMap(after) || (Object.keys(after).length === 0 && !isMap(before))) return [{ path, value: after }];
  const old = isMap(before) ? before : {};
  const keys = new Set([...Object.keys(old), ...Object.keys(after)]);
  return [...keys].flatMap((key) => differences(old[key], after[key], [...path, key]));
}

/** The same, but item by item in a list that keeps its length or only grows at its end. */
export const itemDifferences = (before: unknown, after: unknown, path: FieldPath = []): Difference[] =>
  differences(before, after).flatMap(({ path: inner, value }) => {
    const [old, whole] = [valueAt(before, inner), [...path, ...inner]];
    if (!Array.isArray(old) || !Array.isArray(value) || old.length === 0) return { path: whole, value };
    if (old.length === value.length) return value.flatMap((item, at) => itemDifferences(old[at], item, [...whole, at]));
    if (!deepEqual(old, value.slice(0, old.length))) return { path: whole, value };
    return value.slice(old.length).map((item, at) => ({ path: [...whole, old.length + at], value: item }));
  });
