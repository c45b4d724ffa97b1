// Kubernetes' strategic merge patch. Untouched parts are shared with the target.
import { isMap, type JsonMap, own, setOwn } from "../../support/json.ts";
import { type Schema, schemaAt, schemaOf } from "../schema.ts";
import type { KubeObject } from "../shapes/meta.ts";
import { PatchError } from "./patch-error.ts";

/** The API server and Kustomize, which Kyverno uses, disagree on these. */
export interface MergeDialect {
  /** The fields that identify an entry; none for a set of scalars; undefined for a list that is replaced whole. */
  keysOf(list: Schema | undefined, field: string): readonly string[] | undefined;
  /** Which of a patch's entries for a keyed list count. */
  heeded(entries: unknown[], original: unknown[], keys: readonly string[]): unknown[];
  /** Puts a merged list in order. */
  arrange: typeof interleave;
}

const API_SERVER: MergeDialect = {
  keysOf: (list) => list?.patchKeys,
  heeded: (entries) => entries,
  arrange: interleave,
};
const DIRECTIVE = /^\$(?:patch$|retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;

export function strategicMerge<T extends KubeObject>(target: T, patch: unknown, dialect = API_SERVER): T {
  if (!isMap(patch)) throw new PatchError("a strategic merge patch must be a map");
  return (mergeMap(target, patch, schemaOf(target), dialect) ?? {}) as T;
}

/** Undefined when the patch deletes the map. */
function mergeMap(
  target: unknown,
  patch: JsonMap,
  schema: Schema | undefined,
  dialect: MergeDialect,
): JsonMap | undefined {
  const directive = directiveOf(patch);
  if (directive === "delete") return undefined;
  const merged: JsonMap = isMap(target) && directive !== "replace" ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === undefined || DIRECTIVE.test(key)) continue;
    const before = own(merged, key);
    let after: unknown = value ?? undefined;
    if (isMap(value)) after = mergeMap(before, value, schemaAt(schema, key), dialect);
    else if (Array.isArray(value)) after = mergeList(before, value, key, schemaAt(schema, key), dialect);
    if (after === undefined) delete merged[key];
    else setOwn(merged, key, after);
  }
  for (const [key, value] of Object.entries(patch)) {
    if (DIRECTIVE.test(key) && Array.isArray(value)) followListDirective(merged, key, value, schema, dialect);
  }
  return merged;
}

function directiveOf(patch: unknown): unknown {
  const directive = isMap(patch) ? patch.$patch : undefined;
  if (directive === undefined || ["delete", "replace", "merge"].includes(directive as string)) return directive;
  throw new PatchError("$patch must be delete, replace or merge");
}

function followListDirective(
  map: JsonMap,
  key: string,
  listed: unknown[],
  schema: Schema | undefined,
  dialect: MergeDialect,
) {
  const [directive, field = ""] = key.split("/");
  const list = own(map, field);
  if (directive === "$retainKeys") {
    for (const present of Object.keys(map)) if (!listed.includes(present)) delete map[present];
  } else if (Array.isArray(list)) {
    const keys = dialect.keysOf(schemaAt(schema, field), field) ?? [];
    const rankOf = (entry: unknown) => listed.findIndex((other) => isSameEntry(entry, other, keys));
    const others = list.filter((entry) => rankOf(entry) < 0);
    const named = list.filter((entry) => rankOf(entry) >= 0).sort((a, b) => rankOf(a) - rankOf(b));
    setOwn(map, field, directive === "$setElementOrder" ? interleave(named, others, list, keys) : others);
  }
}

/** A key after the first counts only where both entries have it. */
export function isSameEntry(a: unknown, b: unknown, keys: readonly string[]): boolean {
  if (!isMap(a) || !isMap(b)) return a === b;
  return keys.every((key, index) => a[key] === b[key] || (index > 0 && (a[key] === undefined || b[key] === undefined)));
}

function mergeList(
  target: unknown,
  patch: unknown[],
  field: string,
  schema: Schema | undefined,
  dialect: MergeDialect,
): unknown[] {
  const keys = dialect.keysOf(schema, field);
  const isMarker = (entry: unknown) => directiveOf(entry) !== undefined && Object.keys(entry as JsonMap).length === 1;
  const entries = patch.filter((entry) => !isMarker(entry));
  if (!keys || patch.some((entry) => isMarker(entry) && directiveOf(entry) === "replace")) return entries;
  const original: unknown[] = Array.isArray(target) ? target : [];
  let untouched = original;
  const patched: unknown[] = [];
  for (const entry of dialect.heeded(entries, original, keys)) {
    if (keys.length > 0 && !(isMap(entry) && entry[keys[0]!] !== undefined)) {
      throw new PatchError(`an entry of ${field} does not contain declared merge key: ${keys[0]}`);
    }
    const isSame = (other: unknown) => isSameEntry(entry, other, keys);
    const earlier = patched.findIndex(isSame);
    const before = earlier < 0 ? untouched.find(isSame) : patched[earlier];
    const after = isMap(entry) ? mergeMap(before, entry, schema?.items, dialect) : entry;
    untouched = untouched.filter((other) => (after === undefined ? !isSame(other) : other !== before));
    if (earlier < 0) patched.push(...(after === undefined ? [] : [after]));
    else patched.splice(earlier, 1, ...(after === undefined ? [] : [after]));
  }
  return dialect.arrange(patched, untouched, original, keys);
}

/** Keeps the order of both lists. An untouched entry goes before a patched one only if it did in the original. */
export function interleave(
  patched: unknown[],
  untouched: unknown[],
  original: unknown[],
  keys: readonly string[],
): unknown[] {
  const placeOf = (entry: unknown) => original.findIndex((other) => isSameEntry(entry, other, keys));
  const waiting = [...untouched];
  const merged: unknown[] = [];
  for (const entry of patched) {
    while (waiting.length > 0 && placeOf(waiting[0]) < placeOf(entry)) merged.push(waiting.shift());
    merged.push(entry);
  }
  return [...merged, ...waiting];
}
