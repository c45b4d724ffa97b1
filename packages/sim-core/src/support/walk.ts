// Every part of plain data, at any depth.
import type { JsonMap } from "./json.ts";
import { isMap, own } from "./json.ts";

export function* mapsIn(value: unknown): Generator<JsonMap> {
  if (isMap(value)) yield value;
  if (typeof value === "object" && value !== null) for (const item of Object.values(value)) yield* mapsIn(item);
}

/** The values of every field of that name. A list gives its items. */
export const valuesOfField = (value: unknown, field: string): unknown[] =>
  [...mapsIn(value)].flatMap((map) => own(map, field) ?? []);

/** Keys too, since a policy can have an expression in either. */
export function* textsIn(value: unknown): Generator<string> {
  if (typeof value === "string") yield value;
  if (isMap(value)) yield* Object.keys(value);
  if (typeof value === "object" && value !== null) for (const item of Object.values(value)) yield* textsIn(item);
}

export function hasText(value: unknown, pattern: RegExp): boolean {
  for (const text of textsIn(value)) if (pattern.test(text)) return true;
  return false;
}
