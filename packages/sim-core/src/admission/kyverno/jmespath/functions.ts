import { deepEqual, isMap, own } from "../../../support/json.ts";
import { RegexError } from "../../../support/regex.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import type { StepBudget } from "../budget.ts";
import { RuleError } from "../faults.ts";
import { entriesOf, isScalar, parseJson, parseYaml } from "../values.ts";
import { ARITHMETIC_FUNCTIONS } from "./arithmetic-functions.ts";
import { type Environment, type JmesFunction, takes, wrongType } from "./signature.ts";
import { STANDARD_FUNCTIONS, sortedEntries } from "./standard-functions.ts";
import { TEXT_FUNCTIONS } from "./text-functions.ts";
import { TIME_FUNCTIONS } from "./time-functions.ts";

const FUNCTIONS: Record<string, JmesFunction> = {
  ...STANDARD_FUNCTIONS,
  ...ARITHMETIC_FUNCTIONS,
  ...TEXT_FUNCTIONS,
  ...TIME_FUNCTIONS,
  label_match: takes(["object", "object"], ([wanted, labels], { budget }) =>
    entriesOf(budget.weigh(wanted)).every(([key, value]) => deepEqual(value, own(labels, key))),
  ),
  parse_json: takes(["string"], ([text], { budget }) => {
    const value = parseJson(text);
    if (value === undefined) throw new RuleError("it is not valid JSON");
    return budget.weigh(value);
  }),
  parse_yaml: takes(["string"], ([text], { budget }) => parseYaml(text, budget)),
  lookup: takes(["any", "any"], ([collection, key]) => {
    if (isMap(collection) && typeof key === "string") return own(collection, key);
    if (Array.isArray(collection) && Number.isInteger(key)) return collection[Number(key)];
    throw wrongType(collection, "an object and a string, or an array and a whole number");
  }),
  items: takes(["any", "string", "string"], ([collection, keyName, valueName]) => {
    if (!isMap(collection) && !Array.isArray(collection)) throw wrongType(collection, "object or array");
    const entries = isMap(collection) ? sortedEntries(collection) : [...collection.entries()];
    return entries.map(([key, value]) => ({ [keyName]: key, [valueName]: value }));
  }),
  object_from_lists: takes(["array", "array"], ([keys, values]) => {
    if (!keys.every(isScalar)) throw wrongType(keys, "array of strings");
    return Object.fromEntries(keys.map((key, at) => [key, values[at] ?? null]));
  }),
};

/** Most functions work through their arguments and their result once. */
function spendOnSurface(value: unknown, budget: StepBudget): void {
  if (typeof value === "string") budget.spendOnText(value.length);
  else if (Array.isArray(value)) budget.spend(value.length);
  else if (isMap(value)) budget.spend(Object.keys(value).length);
}

export function callFunction(name: string, args: unknown[], environment: Environment): unknown {
  const call = own(FUNCTIONS, name);
  if (!call) throw new Unmodelled(`the JMESPath function ${name}() is not simulated`);
  for (const arg of args) spendOnSurface(arg, environment.budget);
  try {
    const result = call(args, environment) ?? null;
    spendOnSurface(result, environment.budget);
    return result;
  } catch (error) {
    if (!(error instanceof RuleError || error instanceof RegexError)) throw error;
    throw new RuleError(`JMESPath function '${name}': ${error.message}`);
  }
}
