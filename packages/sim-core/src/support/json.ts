// Plain data, as parsed from YAML or JSON.
import type { FieldPath } from "./input-error.ts";

export type JsonMap = Record<string, unknown>;

export const isMap = (value: unknown): value is JsonMap =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Reads a key that the user chose; `constructor` and `__proto__` are keys like any other. */
export const own = <T>(map: Readonly<Record<string, T>> | undefined, key: string): NoInfer<T> | undefined =>
  map !== undefined && Object.hasOwn(map, key) ? map[key] : undefined;

/** Undefined where the way ends early. */
export function valueAt(value: unknown, path: FieldPath): unknown {
  const step = (part: unknown, key: string | number) => {
    if (Array.isArray(part)) return typeof key === "number" ? part[key] : undefined;
    return isMap(part) ? own(part, String(key)) : undefined;
  };
  return path.reduce(step, value);
}

/** The smallest map that has the value at that path. */
export const nested = (path: FieldPath, value: JsonMap): JsonMap =>
  path.reduceRight<JsonMap>((inner, key) => ({ [key]: inner }), value);

/** Writes a key that the user chose, without ever reaching a prototype. */
export function setOwn<T>(map: Record<string, T>, key: string, value: NoInfer<T>): void {
  if (key !== "__proto__") map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Stops at parts that are frozen already, so a copy with one changed field costs only what is new. */
export function deepFreeze<T>(value: T): T {
  if (typeof value === "object" && value !== null) freezeParts(value);
  return value;
}

function freezeParts(value: object): void {
  if (Object.isFrozen(value)) return;
  if (Array.isArray(value)) for (let index = 0; index < value.length; index++) deepFreeze(value[index]);
  else {
    for (const key in value) {
      const part = (value as JsonMap)[key];
      if (typeof part === "object" && part !== null) freezeParts(part);
    }
  }
  Object.freeze(value);
}

/** Itself, or anywhere inside. A list counts `undefined` as null, as JSON does. */
export function hasNull(value: unknown): boolean {
  if (typeof value !== "object") return false;
  if (value === null) return true;
  if (Array.isArray(value)) return value.includes(undefined) || value.some(hasNull);
  for (const key in value) if (hasNull((value as JsonMap)[key])) return true;
  return false;
}

/** A key that holds `undefined` counts as absent. */
export const deepEqual = (a: unknown, b: unknown): boolean =>
  a === b || (typeof a === "object" && typeof b === "object" && a !== null && b !== null && haveEqualParts(a, b));

function haveEqualParts(a: object, b: object): boolean {
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!deepEqual(a[index], b[index])) return false;
    return true;
  }
  if (!isMap(a) || !isMap(b)) return false;
  for (const key in a) if (!deepEqual(a[key], own(b, key))) return false;
  for (const key in b) if (b[key] !== undefined && !Object.hasOwn(a, key)) return false;
  return true;
}

/** JSON with sorted keys: equal data gives equal text. */
export function canonicalJson(value: unknown): string {
  const sorted = (map: JsonMap) => Object.fromEntries(Object.entries(map).sort(([a], [b]) => compareText(a, b)));
  return JSON.stringify(value, (_key, item) => (isMap(item) ? sorted(item) : item));
}

/** By code unit, as Go orders strings; the same in every locale. */
export const compareText = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

/** Undefined when it is no JSON text. */
export function parsedJson(text: unknown): unknown {
  try {
    return typeof text === "string" ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
