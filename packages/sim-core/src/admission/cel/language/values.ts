// CEL's values. An int is a bigint and a double a number. Maps are Maps, so that no key can reach a prototype.

import type { ExactQuantity } from "../../../api/quantity.ts";
import { compareText, type JsonMap, setOwn } from "../../../support/json.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import type { Version } from "../../../support/semver.ts";
import { fail, noOverload } from "./errors.ts";
import type { Meter } from "./meter.ts";

export type Value = null | boolean | bigint | number | string | Uint8Array | Value[] | CelMap | Opaque;
export type CelMap = Map<Value, Value>;

/** What each of the types that JavaScript lacks holds. */
export interface Payloads {
  uint: bigint;
  optional: Value | undefined;
  type: string;
  /** Nanoseconds. */
  duration: bigint;
  /** Nanoseconds of Unix time. */
  timestamp: bigint;
  /** `isInteger` goes by how it was written: `2` is one, and `2000m` is not. */
  quantity: ExactQuantity & { isInteger: boolean };
  url: { scheme: string; host: string; path: string; query: string };
  ip: { bits: number; address: bigint };
  cidr: { bits: number; address: bigint; prefixLength: number };
  semver: Version;
  image: { registry: string; repository: string; tag: string; digest: string };
}

export class Opaque<Type extends keyof Payloads = keyof Payloads> {
  readonly type: Type;
  readonly payload: Payloads[Type];

  constructor(type: Type, payload: Payloads[Type]) {
    this.type = type;
    this.payload = payload;
  }
}

/** `Object.spec{...}` or `JSONPatch{...}`. */
export class Struct extends Map<Value, Value> {
  typeName = "";
}

export const isOpaque = <Type extends keyof Payloads>(value: unknown, type: Type): value is Opaque<Type> =>
  value instanceof Opaque && value.type === type;

/** Undefined gives `optional.none()`. */
export const optional = (value?: Value): Opaque<"optional"> => new Opaque("optional", value);

const PRIMITIVES: Record<string, string> = { boolean: "bool", bigint: "int", number: "double", string: "string" };

export function typeOf(value: Value): string {
  if (typeof value !== "object") return PRIMITIVES[typeof value]!;
  if (value === null) return "null_type";
  if (value instanceof Opaque) return value.type;
  return value instanceof Map ? "map" : Array.isArray(value) ? "list" : "bytes";
}

export const checkedInt = (value: bigint): bigint =>
  BigInt.asIntN(64, value) === value ? value : fail("integer overflow");

export const checkedUint = (value: bigint): Opaque =>
  BigInt.asUintN(64, value) === value ? new Opaque("uint", value) : fail("unsigned integer overflow");

export function numberIn(value: Value): bigint | number | undefined {
  if (typeof value === "bigint" || typeof value === "number") return value;
  return isOpaque(value, "uint") ? value.payload : undefined;
}

/** Numbers that are equal are one key, whatever their types. */
export function asKey(value: Value): Value {
  const number = numberIn(value);
  return typeof number === "number" && Number.isInteger(number) ? BigInt(number) : (number ?? value);
}

const fromContainer = memoByIdentity((json: object): Value => {
  if (Array.isArray(json)) return json.map(fromJson);
  const entries = Object.entries(json).filter(([, item]) => item !== undefined);
  return new Map(entries.map(([key, item]) => [key, fromJson(item)]));
});

export function fromJson(json: unknown): Value {
  if (typeof json === "number") return Number.isInteger(json) ? BigInt(json) : json;
  if (typeof json === "string" || typeof json === "boolean") return json;
  return typeof json === "object" && json !== null ? fromContainer(json) : null;
}

const DEEPEST_JSON = 100;

export function toJson(value: Value, meter: Meter, depth = 0): unknown {
  meter.charge(1);
  if (depth > DEEPEST_JSON) fail(`the value is nested more than ${DEEPEST_JSON} deep`);
  if (typeof value === "string") meter.chargeText(value.length);
  if (Array.isArray(value)) return value.map((item) => toJson(item, meter, depth + 1));
  if (value instanceof Map) {
    const json: JsonMap = {};
    for (const [key, item] of value) {
      setOwn(json, typeof key === "string" ? key : fail("map keys must be strings"), toJson(item, meter, depth + 1));
    }
    return json;
  }
  if (isOpaque(value, "optional")) return toJson(valueOfOptional(value.payload), meter, depth + 1);
  const number = numberIn(value);
  if (number !== undefined) return Number(number);
  return value === null || typeof value !== "object" ? value : fail(`${typeOf(value)} cannot be written as JSON`);
}

export const valueOfOptional = (payload: Value | undefined): Value =>
  payload === undefined ? fail("optional.none() dereference") : payload;

const payloadText = ({ payload }: Opaque): string =>
  JSON.stringify(payload, (_key, item) => (typeof item === "bigint" ? `${item}` : item));

export function equals(a: Value, b: Value, meter: Meter): boolean {
  meter.charge(1);
  if (typeof a === "string") meter.chargeText(typeof b === "string" ? Math.min(a.length, b.length) : 0);
  if (numberIn(a) !== undefined) return asKey(a) === asKey(b);
  if (a === null || typeof a !== "object") return a === b;
  const same = (x: Value | undefined, y: Value | undefined) =>
    x === undefined || y === undefined ? x === y : equals(x, y, meter);
  if (a instanceof Map) {
    return b instanceof Map && a.size === b.size && [...a].every(([key, item]) => same(item, b.get(key)));
  }
  if (isOpaque(a, "optional")) return isOpaque(b, "optional") && same(a.payload, b.payload);
  if (isOpaque(a, "quantity")) return isOpaque(b, "quantity") && a.payload.nanos === b.payload.nanos;
  if (a instanceof Opaque) {
    if (!isOpaque(b, a.type)) return false;
    const text = payloadText(a);
    meter.chargeText(text.length);
    return text === payloadText(b);
  }
  if (!(Array.isArray(b) || b instanceof Uint8Array) || typeOf(a) !== typeOf(b)) return false;
  return a.length === b.length && a.every((item, index) => same(item, b[index]));
}

export const order = (a: bigint | number, b: bigint | number): number => (a < b ? -1 : a > b ? 1 : 0);

export function compare(a: Value, b: Value, meter: Meter): number {
  const [x, y] = [numberIn(a), numberIn(b)];
  if (Number.isNaN(x) || Number.isNaN(y)) fail("NaN values cannot be ordered");
  if (x !== undefined && y !== undefined) return order(x, y);
  if (typeof a === "string" && typeof b === "string") {
    meter.chargeText(Math.min(a.length, b.length));
    return compareText(a, b);
  }
  if (typeof a === "boolean" && typeof b === "boolean") return Number(a) - Number(b);
  for (const type of ["duration", "timestamp"] as const) {
    if (isOpaque(a, type) && isOpaque(b, type)) return order(a.payload, b.payload);
  }
  return noOverload();
}

export const includes = (list: Value[], wanted: Value, meter: Meter): boolean =>
  list.some((item) => equals(item, wanted, meter));
