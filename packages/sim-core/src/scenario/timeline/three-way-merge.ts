// The merge of `kubectl apply`: what the manifest says is set, what it used to say and no longer does is removed, and
// what others wrote into the live object stays.

import { mergeKeysOf } from "../../api/patches/merge-keys.ts";
import { isMap, type JsonMap, own, setOwn } from "../../support/json.ts";

/** Unions, in which the manifest's choice clears the other members: the API's `retainKeys` strategy. */
const UNIONS = new Set(["strategy", "volumes"]);

const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

function mergeList(live: unknown[], last: unknown[], next: unknown[], field: string, key: string): unknown[] {
  const idOf = (item: unknown) => (isMap(item) ? own(item, key) : item);
  if (new Set(next.map(idOf)).size < next.length) return next;
  const twinIn = (list: unknown[], item: unknown) => list.find((other) => idOf(other) === idOf(item));
  const merged = next.map((item) => mergeValue(twinIn(live, item), twinIn(last, item), item, field));
  const unchangedOrder = live.filter((item) => twinIn(next, item)).every((item, at) => idOf(item) === idOf(next[at]));
  const kept = live.filter((item) => twinIn(next, item) || !twinIn(last, item));
  if (!unchangedOrder) return [...merged, ...kept.filter((item) => !twinIn(next, item))];
  return [...kept.map((item) => twinIn(merged, item) ?? item), ...merged.filter((item) => !twinIn(live, item))];
}

function mergeMap(live: JsonMap, last: JsonMap, next: JsonMap, parent: string): JsonMap {
  const isNewChoice =
    UNIONS.has(parent) &&
    Object.keys(next).some((key) => !(key in live) || (key === "type" && live.type !== next.type));
  const merged: JsonMap = {};
  for (const [key, value] of Object.entries(isNewChoice ? {} : live))
    if (own(last, key) === undefined) setOwn(merged, key, value);
  for (const [key, value] of Object.entries(next)) {
    const [liveValue, lastValue] = [own(live, key), own(last, key)];
    const mergeKey = Array.isArray(value) ? mergeKeysOf(key, parent)?.[0] : undefined;
    if (mergeKey)
      setOwn<unknown>(merged, key, mergeList(asList(liveValue), asList(lastValue), asList(value), key, mergeKey));
    else setOwn(merged, key, mergeValue(liveValue, lastValue, value, key));
  }
  return merged;
}

function mergeValue(live: unknown, last: unknown, next: unknown, field: string): unknown {
  return isMap(live) && isMap(next) ? mergeMap(live, isMap(last) ? last : {}, next, field) : next;
}

export const threeWayMerge = <T>(live: T, last: unknown, next: T): T => mergeValue(live, last, next, "") as T;
