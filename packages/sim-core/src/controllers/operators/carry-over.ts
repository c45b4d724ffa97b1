// A model knows less than its operator does. So a live object gets only what a change to the resource alters, and keeps
// the rest: sidecars, images and defaults of the operator's own.

import { deepEqual, isMap, type JsonMap, own } from "../../support/json.ts";

/** A live pod's requests may have been filled in from its limits, so neither means anything alone. */
const REPLACED_WHOLE = "resources";

/** A list of containers, volumes or the like, by name. */
function byName(value: unknown): JsonMap | undefined {
  if (!Array.isArray(value) || !value.every((item) => isMap(item) && typeof item.name === "string")) return undefined;
  const map = new Map(value.map((item) => [item.name, item]));
  return map.size === value.length ? Object.fromEntries(map) : undefined;
}

function carriedOverMap(live: JsonMap, last: JsonMap | undefined, next: JsonMap): JsonMap {
  const entries = Object.keys({ ...live, ...next }).map((key) => {
    const [was, is] = [own(last, key), own(next, key)];
    const isReplaced = key === REPLACED_WHOLE && last !== undefined && !deepEqual(was, is);
    return [key, isReplaced ? is : carriedOver(own(live, key), was, is)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** `live` with the difference between `last` and `next`. Without a `last`, that is `next` merged into `live`. */
export function carriedOver<Value>(live: Value, last: unknown, next: Value): Value {
  if (deepEqual(last, next)) return live;
  if (isMap(live) && isMap(next)) return carriedOverMap(live, isMap(last) ? last : undefined, next) as Value;
  const [liveItems, lastItems, nextItems] = [live, last, next].map(byName);
  if (!liveItems || !nextItems) return next;
  const lastNames = Object.keys(lastItems ?? {});
  const isUnrelated = lastNames.length > 0 && !lastNames.some((name) => own(liveItems, name));
  return isUnrelated ? next : (Object.values(carriedOverMap(liveItems, lastItems, nextItems)) as Value);
}
