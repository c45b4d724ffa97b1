// How a JMESPath function declares its parameters, so that its body gets checked and typed arguments.
import { isMap, type JsonMap } from "../../../support/json.ts";
import type { StepBudget } from "../budget.ts";
import { RuleError } from "../faults.ts";
import { isScalar } from "../values.ts";

export interface Environment {
  budget: StepBudget;
  unixMs: number;
  /** What `random` derives its text from. */
  seed(): string;
}

export type JmesFunction = (args: unknown[], environment: Environment) => unknown;

interface ParameterTypes {
  any: unknown;
  string: string;
  number: number;
  scalar: string | number | boolean;
  array: unknown[];
  strings: string[];
  numbers: number[];
  object: JsonMap;
  expression: (value: unknown) => unknown;
}

const FITS: Record<keyof ParameterTypes, (value: unknown) => boolean> = {
  any: (value) => typeof value !== "function",
  string: (value) => typeof value === "string",
  number: (value) => typeof value === "number",
  scalar: isScalar,
  array: Array.isArray,
  strings: (value) => Array.isArray(value) && value.every(FITS.string),
  numbers: (value) => Array.isArray(value) && value.every(FITS.number),
  object: isMap,
  expression: (value) => typeof value === "function",
};

export function typeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

export const wrongType = (value: unknown, expected: string): RuleError =>
  new RuleError(`Invalid type for: ${typeOf(value)}, expected: ${expected}`);

export function takes<const Names extends (keyof ParameterTypes)[]>(
  parameters: Names,
  body: (args: { [At in keyof Names]: ParameterTypes[Names[At]] }, environment: Environment) => unknown,
): JmesFunction {
  return (args, environment) => {
    if (args.length !== parameters.length) throw new RuleError("incorrect number of args");
    for (const [at, name] of parameters.entries()) if (!FITS[name](args[at])) throw wrongType(args[at], name);
    return body(args as Parameters<typeof body>[0], environment);
  };
}

export function takesMany<Name extends keyof ParameterTypes>(
  parameter: Name,
  body: (args: ParameterTypes[Name][], environment: Environment) => unknown,
): JmesFunction {
  return (args, environment) => {
    if (args.length === 0) throw new RuleError("incorrect number of args");
    for (const arg of args) if (!FITS[parameter](arg)) throw wrongType(arg, parameter);
    return body(args as ParameterTypes[Name][], environment);
  };
}
