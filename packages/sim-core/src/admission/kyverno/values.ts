// Reading and comparing the loosely typed values that policies handle.

import { parse, type Tags } from "yaml";
import { parseQuantity } from "../../api/quantity.ts";
import { canonicalJson, isMap, type JsonMap, own } from "../../support/json.ts";
import { memoByValue } from "../../support/memo.ts";
import type { StepBudget } from "./budget.ts";
import { RuleError } from "./faults.ts";

const STEPS_PER_YAML_CHARACTER = 8;
const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;

/** Simulated objects may hold `undefined` where a real one has no key. */
export const entriesOf = (map: JsonMap): [string, unknown][] =>
  Object.entries(map).filter(([, value]) => value !== undefined);

export const fieldOf = (value: unknown, key: string): unknown => (isMap(value) ? own(value, key) : undefined);

export const isScalar = (value: unknown): value is string | number | boolean =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean";

/** Unlike `String`, it is safe on a map that has a key named `toString`. */
export function textOf(value: unknown): string {
  if (isScalar(value)) return String(value);
  return value === null || value === undefined ? "<nil>" : canonicalJson(value);
}

export const parseNumber = (text: string): number | undefined => (NUMBER.test(text) ? Number(text) : undefined);

const nanosOf = memoByValue((text) => parseQuantity(text)?.nanos);

/** Negative, zero or positive; undefined unless both are quantities. */
export function compareQuantities(a: string, b: string): number | undefined {
  const [left, right] = [nanosOf(a), nanosOf(b)];
  return left === undefined || right === undefined ? undefined : Math.sign(Number(left - right));
}

/** Go's YAML 1.1 has `yes` and `0644`, but gives only what JSON can hold. */
const jsonTags = (tags: Tags): Tags =>
  tags.filter(
    (tag) =>
      typeof tag !== "string" &&
      !/:(?:timestamp|binary|set|omap|pairs)$/.test(tag.tag) &&
      !("format" in tag && tag.format === "TIME"),
  );

const readYaml = memoByValue((text): unknown => {
  try {
    return parse(text, { schema: "yaml-1.1", customTags: jsonTags, uniqueKeys: false, logLevel: "error" });
  } catch {
    throw new RuleError("it is not valid YAML");
  }
});

export function parseYaml(text: string, budget: StepBudget): unknown {
  budget.spend(text.length * STEPS_PER_YAML_CHARACTER);
  return budget.weigh(readYaml(text));
}

/** Undefined when the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
