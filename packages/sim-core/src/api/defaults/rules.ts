// A small language for defaulting. Every rule returns the very value it was given when it has nothing to change.

import { hasNull, isMap, type JsonMap, own, setOwn } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { isQuantity, storedSpelling } from "../quantity.ts";
import type { Quantity } from "../shapes/meta.ts";

/** Gets `undefined` for a field that is absent or null, and gives it for one that is to be left out. */
export type Defaulter = (value: unknown, parent: JsonMap) => unknown;

function mapItems(list: unknown[], rule: Defaulter, parent: JsonMap): unknown[] {
  const mapped = list.map((item) => rule(item ?? undefined, parent)).filter((item) => item !== undefined);
  return mapped.length === list.length && mapped.every((item, index) => item === list[index]) ? list : mapped;
}

/** For what has no rule of its own: only its nulls go. */
const asGiven: Defaulter = (value, parent) => {
  if (!hasNull(value)) return value;
  return Array.isArray(value) ? mapItems(value, asGiven, parent) : anyMap(value, parent);
};

/** Changes `map` in place unless it is the original. */
function afterRule(map: JsonMap, original: JsonMap, key: string, given: unknown, rule: Defaulter): JsonMap {
  const wanted = rule(given ?? undefined, map);
  if (wanted === given) return map;
  const changed = map === original ? { ...original } : map;
  if (wanted === undefined) delete changed[key];
  else setOwn(changed, key, wanted);
  return changed;
}

export function fields(rules: Record<string, Defaulter>, otherwise: Defaulter = asGiven): Defaulter {
  const keys = Object.keys(rules);
  const ownRules = Object.values(rules);
  return (value) => {
    if (!isMap(value)) return value;
    let result = value;
    for (const key in value) {
      const given = value[key];
      if (otherwise === asGiven && typeof given !== "object") continue;
      if (!Object.hasOwn(rules, key)) result = afterRule(result, value, key, given, otherwise);
    }
    for (let at = 0; at < keys.length; at++) {
      result = afterRule(result, value, keys[at]!, own(value, keys[at]!), ownRules[at]!);
    }
    return result;
  };
}

const anyMap = fields({});

export const inTurn =
  (...rules: Defaulter[]): Defaulter =>
  (value, parent) =>
    rules.reduce((result, rule) => rule(result, parent), value);

/** Go cannot tell an empty string from an absent one. */
export const or =
  (fallback: unknown): Defaulter =>
  (value) =>
    value === undefined || value === "" ? fallback : value;

/** A struct that is always written, even when it is empty. */
export const always =
  (rule: Defaulter = asGiven): Defaulter =>
  (value, parent) =>
    rule(value ?? {}, parent);

/** A field that the API leaves out when it holds Go's zero value. */
export const omitEmpty: Defaulter = (value, parent) => {
  const given = asGiven(value, parent);
  return !given || (typeof given === "object" && Object.keys(given).length === 0) ? undefined : given;
};

export const omittingEmpty = (keys: string): Record<string, Defaulter> =>
  Object.fromEntries(keys.split(/\s+/).map((key) => [key, omitEmpty]));

/** An empty list is left out. */
export const each =
  (rule: Defaulter): Defaulter =>
  (value, parent) => {
    if (!Array.isArray(value)) return value;
    return value.length > 0 ? mapItems(value, rule, parent) : undefined;
  };

/** For the large parts that many objects share. The rule must not look at the parent. */
export function remembered(rule: Defaulter): Defaulter {
  const known = memoByIdentity((value: object) => rule(value, {}));
  return (value, parent) => (typeof value === "object" && value !== null ? known(value) : rule(value, parent));
}

export const canonicalQuantity: Defaulter = (value) => (isQuantity(value) ? storedSpelling(value as Quantity) : value);

/** Rounded up to thousandths and spelled as the API spells them, so that equal amounts compare equal. */
export const resourceList: Defaulter = remembered(inTurn(fields({}, canonicalQuantity), omitEmpty));
