// Functions, chosen by the types of their arguments.
import { groupBy } from "../../../support/collections.ts";
import type { PolicyContext } from "../../policies/policy.ts";
import { noOverload } from "./errors.ts";
import type { Meter } from "./meter.ts";
import { type CelMap, Opaque, type Payloads, typeOf, type Value } from "./values.ts";

export interface Activation {
  readonly meter: Meter;
  readonly context: PolicyContext;
  /** `object`, `params`, `variables.replicas` and the like. */
  global(name: string): Value;
}

interface Parameters extends Payloads {
  any: Value;
  bool: boolean;
  int: bigint;
  double: number;
  string: string;
  bytes: Uint8Array;
  list: Value[];
  map: CelMap;
}

type TypeName = keyof Parameters;
type Arguments<Types extends readonly TypeName[]> = { -readonly [Index in keyof Types]: Parameters[Types[Index]] };

export interface Overload {
  name: string;
  types: readonly TypeName[];
  run(...values: unknown[]): Value;
}

export type Library = ReadonlyMap<string, readonly Overload[]>;

/** A name that starts with a dot is a method of its first argument. Opaque arguments arrive as their payloads. */
export const define = <const Types extends readonly TypeName[]>(
  name: string,
  types: Types,
  run: (...values: [...Arguments<Types>, Activation]) => Value,
): Overload => ({ name, types, run: run as Overload["run"] });

export const libraryOf = (...parts: Overload[][]): Library => groupBy(parts.flat(), ({ name }) => name);

export function dispatch(overloads: readonly Overload[], values: Value[], activation: Activation): Value {
  const chosen = overloads.find(({ types }) =>
    types.every((type, at) => type === "any" || type === typeOf(values[at]!)),
  );
  if (!chosen) return noOverload();
  for (const value of values) {
    if (typeof value === "string" || value instanceof Uint8Array) activation.meter.chargeText(value.length);
  }
  const unwrapped = values.map((value, at) =>
    value instanceof Opaque && chosen.types[at] !== "any" ? value.payload : value,
  );
  return chosen.run(...unwrapped, activation);
}
