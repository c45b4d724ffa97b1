import { CelError, fail, noOverload } from "./errors.ts";
import type { Meter } from "./meter.ts";
import {
  asKey,
  checkedInt,
  checkedUint,
  compare,
  equals,
  includes,
  isOpaque,
  Opaque,
  optional,
  typeOf,
  type Value,
} from "./values.ts";

type Operator = (a: Value, b: Value, meter: Meter) => Value;

function arithmetic(onInts: (a: bigint, b: bigint) => bigint, onDoubles?: (a: number, b: number) => number) {
  return (a: Value, b: Value): Value => {
    if (typeof a === "bigint" && typeof b === "bigint") return checkedInt(onInts(a, b));
    if (isOpaque(a, "uint") && isOpaque(b, "uint")) return checkedUint(onInts(a.payload, b.payload));
    return onDoubles && typeof a === "number" && typeof b === "number" ? onDoubles(a, b) : noOverload();
  };
}

const addNumbers = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);
const subtractNumbers = arithmetic(
  (a, b) => a - b,
  (a, b) => a - b,
);

export const add: Operator = (a, b, meter) => {
  if (typeof a === "string" && typeof b === "string") {
    meter.chargeText(a.length + b.length);
    return a + b;
  }
  if (Array.isArray(a) && Array.isArray(b)) {
    meter.charge(a.length + b.length);
    return a.concat(b);
  }
  if (a instanceof Uint8Array && b instanceof Uint8Array) {
    meter.charge(a.length + b.length);
    return Uint8Array.from([...a, ...b]);
  }
  const [span, other] = isOpaque(a, "duration") ? [a, b] : [b, a];
  if (isOpaque(span, "duration") && (isOpaque(other, "duration") || isOpaque(other, "timestamp"))) {
    return new Opaque(other.type, checkedInt(other.payload + span.payload));
  }
  return addNumbers(a, b);
};

function subtract(a: Value, b: Value): Value {
  if (isOpaque(a, "timestamp") && isOpaque(b, "timestamp")) return new Opaque("duration", a.payload - b.payload);
  if (isOpaque(b, "duration") && (isOpaque(a, "duration") || isOpaque(a, "timestamp"))) {
    return new Opaque(a.type, a.payload - b.payload);
  }
  return subtractNumbers(a, b);
}

export const OPERATORS = {
  "==": equals,
  "!=": (a, b, meter) => !equals(a, b, meter),
  "<": (a, b, meter) => compare(a, b, meter) < 0,
  "<=": (a, b, meter) => compare(a, b, meter) <= 0,
  ">": (a, b, meter) => compare(a, b, meter) > 0,
  ">=": (a, b, meter) => compare(a, b, meter) >= 0,
  in: (a, b, meter) => (b instanceof Map ? b.has(asKey(a)) : Array.isArray(b) ? includes(b, a, meter) : noOverload()),
  "+": add,
  "-": subtract,
  "*": arithmetic(
    (a, b) => a * b,
    (a, b) => a * b,
  ),
  "/": arithmetic(
    (a, b) => (b === 0n ? fail("division by zero") : a / b),
    (a, b) => a / b,
  ),
  "%": arithmetic((a, b) => (b === 0n ? fail("modulus by zero") : a % b)),
} satisfies Record<string, Operator>;

export function negate(value: Value): Value {
  if (typeof value === "bigint") return checkedInt(-value);
  if (isOpaque(value, "duration")) return new Opaque("duration", -value.payload);
  return typeof value === "number" ? -value : noOverload();
}

export const asBool = (value: Value): boolean => (typeof value === "boolean" ? value : noOverload());

/** `||` when `decisive` is true, `&&` when false: one decisive operand outweighs errors in the others. */
export function decide<Item>(items: Iterable<Item>, decisive: boolean, test: (item: Item) => Value): boolean {
  let firstError: CelError | undefined;
  for (const item of items) {
    try {
      if (asBool(test(item)) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof CelError)) throw error;
      firstError ??= error;
    }
  }
  if (firstError) throw firstError;
  return !decisive;
}

/** Undefined when it is absent. */
export function lookUp(container: Value, key: Value): Value | undefined {
  if (isOpaque(container, "optional"))
    return container.payload === undefined ? undefined : lookUp(container.payload, key);
  if (container instanceof Map) return container.get(asKey(key));
  if (!Array.isArray(container)) return undefined;
  const index = asKey(key);
  return typeof index === "bigint" ? container[Number(index)] : fail(`unsupported index type '${typeOf(key)}' in list`);
}

/** `a.b` and `a[b]`. Past an optional, every further step is optional too. */
export function select(container: Value, key: Value, isOptional: boolean): Value {
  const found = lookUp(container, key);
  if (isOptional || isOpaque(container, "optional")) return optional(found);
  if (found !== undefined) return found;
  const shown = typeof key === "object" ? typeOf(key) : key;
  return fail(Array.isArray(container) ? `index out of bounds: ${shown}` : `no such key: ${shown}`);
}
