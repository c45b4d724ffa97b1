// The merge of `kubectl apply`: what the manifest says is set, what it used to say and no longer does is removed, and
// what others wrote into the live object stays.

import { interleave } from "../../api/patches/strategic-merge.ts";
import { type Schema, schemaAt, schemaOf } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isMap, type JsonMap, own, setOwn } from "../../support/json.ts";

/** One place in the live object, the last manifest and the new one. */
interface Sides<Value = unknown> {
  live: Value;
  last: unknown;
  next: Value;
  /** The new manifest with its nulls, each of which removes a live value whoever wrote it. */
  written: unknown;
}

/** Generated manifests have these as null, and the API server keeps its values. */
const SERVERS_OWN = new Set(["creationTimestamp", "status", "namespace", "uid"]);

const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const at = (value: unknown, key: string) => (isMap(value) ? own(value, key) : undefined);

/** With no `keys`, the list is a set of scalars. */
function mergeList({ live, last, next, written }: Sides<unknown[]>, list: Schema, keys: readonly string[]): unknown[] {
  const entry = { ...list.items!, retainKeys: list.retainKeys };
  const idOf = (item: unknown) => (isMap(item) ? own(item, keys[0]!) : item);
  if (new Set(next.map(idOf)).size < next.length) return next;
  const twinIn = (items: unknown, item: unknown) => asList(items).find((other) => idOf(other) === idOf(item));
  const merged = next.map((item) =>
    mergeValue(
      { live: twinIn(live, item), last: twinIn(last, item), next: item, written: twinIn(written, item) },
      entry,
    ),
  );
  const ofOthers = live.filter((item) => !twinIn(next, item) && !twinIn(last, item));
  return interleave(merged, ofOthers, live, keys);
}

function mergeMap({ live, last, next, written }: Sides<JsonMap>, schema: Schema | undefined): JsonMap {
  const isNewChoice =
    schema?.retainKeys &&
    Object.keys(next).some((key) => !(key in live) || (key === "type" && live.type !== next.type));
  const merged: JsonMap = {};
  for (const [key, value] of Object.entries(isNewChoice ? {} : live))
    if (at(last, key) === undefined && (at(written, key) !== null || SERVERS_OWN.has(key))) setOwn(merged, key, value);
  for (const [key, value] of Object.entries(next)) {
    const sides = { live: own(live, key), last: at(last, key), next: value, written: at(written, key) };
    setOwn(merged, key, mergeValue(sides, schemaAt(schema, key)));
  }
  return merged;
}

function mergeValue(sides: Sides, schema: Schema | undefined): unknown {
  const { live, next } = sides;
  if (Array.isArray(next) && schema?.patchKeys)
    return mergeList({ ...sides, live: asList(live), next }, schema, schema.patchKeys);
  return isMap(live) && isMap(next) ? mergeMap({ ...sides, live, next }, schema) : next;
}

export const threeWayMerge = <T extends KubeObject>(live: T, last: unknown, next: T, written?: JsonMap): T =>
  mergeValue({ live, last, next, written }, schemaOf(live)) as T;
