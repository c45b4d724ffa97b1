// The merge of `kubectl apply`: what the manifest says is set, what it used to say and no longer does is removed, and
// what others wrote into the live object stays.

import { type Schema, schemaAt, schemaOf } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isMap, type JsonMap, own, setOwn } from "../../support/json.ts";

const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function mergeList(live: unknown[], last: unknown[], next: unknown[], list: Schema, key: string): unknown[] {
  const entry = { ...list.items!, retainKeys: list.retainKeys };
  const idOf = (item: unknown) => (isMap(item) ? own(item, key) : item);
  if (new Set(next.map(idOf)).size < next.length) return next;
  const twinIn = (items: unknown[], item: unknown) => items.find((other) => idOf(other) === idOf(item));
  const merged = next.map((item) => mergeValue(twinIn(live, item), twinIn(last, item), item, entry));
  const unchangedOrder = live.filter((item) => twinIn(next, item)).every((item, at) => idOf(item) === idOf(next[at]));
  const kept = live.filter((item) => twinIn(next, item) || !twinIn(last, item));
  if (!unchangedOrder) return [...merged, ...kept.filter((item) => !twinIn(next, item))];
  return [...kept.map((item) => twinIn(merged, item) ?? item), ...merged.filter((item) => !twinIn(live, item))];
}

function mergeMap(live: JsonMap, last: JsonMap, next: JsonMap, schema: Schema | undefined): JsonMap {
  const isNewChoice =
    schema?.retainKeys &&
    Object.keys(next).some((key) => !(key in live) || (key === "type" && live.type !== next.type));
  const merged: JsonMap = {};
  for (const [key, value] of Object.entries(isNewChoice ? {} : live))
    if (own(last, key) === undefined) setOwn(merged, key, value);
  for (const [key, value] of Object.entries(next)) {
    const [liveValue, lastValue] = [own(live, key), own(last, key)];
    const inner = schemaAt(schema, key);
    const mergeKey = Array.isArray(value) ? inner?.patchKeys?.[0] : undefined;
    if (mergeKey)
      setOwn<unknown>(merged, key, mergeList(asList(liveValue), asList(lastValue), asList(value), inner!, mergeKey));
    else setOwn(merged, key, mergeValue(liveValue, lastValue, value, inner));
  }
  return merged;
}

function mergeValue(live: unknown, last: unknown, next: unknown, schema: Schema | undefined): unknown {
  return isMap(live) && isMap(next) ? mergeMap(live, isMap(last) ? last : {}, next, schema) : next;
}

export const threeWayMerge = <T extends KubeObject>(live: T, last: unknown, next: T): T =>
  mergeValue(live, last, next, schemaOf(live)) as T;
