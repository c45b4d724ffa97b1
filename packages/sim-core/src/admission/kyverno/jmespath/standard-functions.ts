// The functions of the JMESPath specification, but for `sum`, which Kyverno replaces.
import { sumOf } from "../../../support/collections.ts";
import { canonicalJson, compareText, isMap, type JsonMap } from "../../../support/json.ts";
import type { StepBudget } from "../budget.ts";
import { entriesOf, parseNumber } from "../values.ts";
import { type JmesFunction, takes, takesMany, typeOf, wrongType } from "./signature.ts";

/** Go leaves a map's order to chance; sorting keeps results independent of how a manifest was written. */
export const sortedEntries = (map: JsonMap): [string, unknown][] =>
  entriesOf(map).sort(([a], [b]) => compareText(a, b));

export const toText = (value: unknown, budget: StepBudget): string =>
  typeof value === "string" ? value : canonicalJson(budget.weigh(value));

function sortedBy(items: unknown[], keyOf: (item: unknown) => unknown, budget: StepBudget, direction = 1): unknown[] {
  const keyed = items.map((item) => ({ item, key: budget.weigh(keyOf(item)) }));
  const type = typeOf(keyed[0]?.key) === "string" ? "string" : "number";
  for (const { key } of keyed) if (typeOf(key) !== type) throw wrongType(key, type);
  const compare = (a: unknown, b: unknown) =>
    type === "string" ? compareText(String(a), String(b)) : Number(a) - Number(b);
  return keyed.sort((a, b) => direction * compare(a.key, b.key)).map(({ item }) => item);
}

const itself = (item: unknown) => item;

export const STANDARD_FUNCTIONS: Record<string, JmesFunction> = {
  abs: takes(["number"], ([number]) => Math.abs(number)),
  ceil: takes(["number"], ([number]) => Math.ceil(number)),
  floor: takes(["number"], ([number]) => Math.floor(number)),
  avg: takes(["numbers"], ([numbers]) => (numbers.length > 0 ? sumOf(numbers, Number) / numbers.length : null)),
  contains: takes(["any", "any"], ([subject, sought]) => {
    if (Array.isArray(subject)) return subject.includes(sought);
    if (typeof subject !== "string") throw wrongType(subject, "array or string");
    return typeof sought === "string" && subject.includes(sought);
  }),
  starts_with: takes(["string", "string"], ([text, prefix]) => text.startsWith(prefix)),
  ends_with: takes(["string", "string"], ([text, suffix]) => text.endsWith(suffix)),
  join: takes(["string", "strings"], ([glue, parts], { budget }) => {
    budget.spendOnText(sumOf(parts, (part) => part.length + glue.length));
    return parts.join(glue);
  }),
  keys: takes(["object"], ([map]) => sortedEntries(map).map(([key]) => key)),
  values: takes(["object"], ([map]) => sortedEntries(map).map(([, value]) => value)),
  length: takes(["any"], ([subject]) => {
    if (isMap(subject)) return entriesOf(subject).length;
    if (typeof subject === "string" || Array.isArray(subject)) return [...subject].length;
    throw wrongType(subject, "string, array or object");
  }),
  map: takes(["expression", "array"], ([transform, items]) => items.map(transform)),
  merge: takesMany("object", (maps) => Object.fromEntries(maps.flatMap(entriesOf))),
  not_null: takesMany("any", (values) => values.find((value) => value !== null)),
  reverse: takes(["any"], ([subject]) => {
    if (typeof subject === "string") return [...subject].reverse().join("");
    if (Array.isArray(subject)) return subject.toReversed();
    throw wrongType(subject, "array or string");
  }),
  sort: takes(["array"], ([items], { budget }) => sortedBy(items, itself, budget)),
  min: takes(["array"], ([items], { budget }) => sortedBy(items, itself, budget)[0]),
  max: takes(["array"], ([items], { budget }) => sortedBy(items, itself, budget, -1)[0]),
  sort_by: takes(["array", "expression"], ([items, keyOf], { budget }) => sortedBy(items, keyOf, budget)),
  min_by: takes(["array", "expression"], ([items, keyOf], { budget }) => sortedBy(items, keyOf, budget)[0]),
  max_by: takes(["array", "expression"], ([items, keyOf], { budget }) => sortedBy(items, keyOf, budget, -1)[0]),
  to_array: takes(["any"], ([value]) => (Array.isArray(value) ? value : [value])),
  to_string: takes(["any"], ([value], { budget }) => toText(value, budget)),
  to_number: takes(["any"], ([value]) => {
    if (typeof value === "string") return parseNumber(value);
    return typeof value === "number" ? value : null;
  }),
  type: takes(["any"], ([value]) => typeOf(value)),
};
