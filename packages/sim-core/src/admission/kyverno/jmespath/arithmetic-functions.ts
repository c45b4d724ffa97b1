// Kyverno's arithmetic, on numbers, quantities and durations. Text is a quantity if it can be: `5m` is not minutes.

import { type ExactQuantity, formatQuantity, NANOS_PER_UNIT, parseQuantity } from "../../../api/quantity.ts";
import { parseExactDuration } from "../../../support/duration.ts";
import { RuleError } from "../faults.ts";
import { type JmesFunction, takes } from "./signature.ts";
import { formatGoDuration } from "./time-functions.ts";

type Operand = { type: "number" | "duration"; amount: number } | ({ type: "quantity"; amount: number } & ExactQuantity);

function operandOf(value: unknown): Operand {
  if (typeof value === "number") return { type: "number", amount: value };
  const quantity = typeof value === "string" ? parseQuantity(value) : undefined;
  if (quantity) return { type: "quantity", amount: Number(quantity.nanos) / 1e9, ...quantity };
  const spanMs = typeof value === "string" ? parseExactDuration(value) : undefined;
  if (spanMs === undefined) throw new RuleError("invalid operand");
  return { type: "duration", amount: spanMs };
}

const mismatch = () => new RuleError("types mismatch");

function resultLike({ type }: Operand, amount: number): string | number {
  if (!Number.isFinite(amount)) throw new RuleError("the result is out of range");
  return type === "duration" ? formatGoDuration(amount) : amount;
}

function nanosOf({ amount }: Operand): bigint {
  const exact = parseQuantity(amount);
  if (!exact) throw new RuleError("invalid operand");
  return exact.nanos;
}

function add(a: Operand, b: Operand, sign = 1): string | number {
  if (a.type !== b.type) throw mismatch();
  if (a.type !== "quantity" || b.type !== "quantity") return resultLike(a, a.amount + sign * b.amount);
  return formatQuantity({ nanos: a.nanos + BigInt(sign) * b.nanos, format: a.nanos === 0n ? b.format : a.format });
}

function multiply(a: Operand, b: Operand): string | number {
  if (b.type !== "number") {
    if (a.type !== "number") throw mismatch();
    return multiply(b, a);
  }
  if (a.type !== "quantity") return resultLike(a, a.amount * b.amount);
  return formatQuantity({ nanos: (a.nanos * nanosOf(b)) / NANOS_PER_UNIT, format: a.format });
}

/** The value of the last digit as written: 1 for `2Gi`, 0.001 for `500m`, a million for `3M`. */
function precisionOf(written: unknown): bigint {
  const [, fraction = "", suffix = ""] = /^[+-]?\d*(?:\.(\d*))?(.*)$/.exec(String(written)) ?? [];
  if (suffix.endsWith("i")) return fraction ? 1n : NANOS_PER_UNIT;
  return parseQuantity(`${fraction ? `0.${"1".padStart(fraction.length, "0")}` : "1"}${suffix}`)?.nanos ?? 1n;
}

/** A quantity over a number is cut to the finer precision of the two, so `1` over 2 is `0`. */
function divide(dividend: unknown, divisor: unknown): string | number {
  const [a, b] = [operandOf(dividend), operandOf(divisor)];
  if (a.type !== b.type && b.type !== "number") throw mismatch();
  if (b.amount === 0) throw new RuleError("zero divisor passed");
  if (a.type === b.type) return a.amount / b.amount;
  if (a.type !== "quantity") return resultLike(a, a.amount / b.amount);
  const [step = 1n] = [precisionOf(dividend), precisionOf(divisor)].sort((one, other) => Number(one - other));
  return formatQuantity({ nanos: ((a.nanos * NANOS_PER_UNIT) / nanosOf(b) / step) * step, format: a.format });
}

function modulo(a: Operand, b: Operand): string | number {
  if (a.type !== b.type) throw mismatch();
  const areWhole = Number.isInteger(a.amount) && Number.isInteger(b.amount);
  if (a.type !== "duration" && !areWhole) throw new RuleError("non-integer argument(s) passed for modulo");
  if (b.amount === 0) throw new RuleError("zero divisor passed");
  if (a.type !== "quantity" || b.type !== "quantity") return resultLike(a, a.amount % b.amount);
  return formatQuantity({ nanos: a.nanos % b.nanos, format: a.format });
}

export const ARITHMETIC_FUNCTIONS: Record<string, JmesFunction> = {
  add: takes(["any", "any"], ([a, b]) => add(operandOf(a), operandOf(b))),
  subtract: takes(["any", "any"], ([a, b]) => add(operandOf(a), operandOf(b), -1)),
  multiply: takes(["any", "any"], ([a, b]) => multiply(operandOf(a), operandOf(b))),
  divide: takes(["any", "any"], ([a, b]) => divide(a, b)),
  modulo: takes(["any", "any"], ([a, b]) => modulo(operandOf(a), operandOf(b))),
  sum: takes(["array"], ([items]) => {
    if (items.length === 0) throw new RuleError("at least one element in the array is required");
    return items.reduce((total, item) => add(operandOf(total), operandOf(item)));
  }),
  round: takes(["number", "number"], ([number, places]) => {
    if (!Number.isInteger(places) || places < 0) throw new RuleError("the places must be a whole number, 0 or more");
    const shift = 10 ** places;
    return resultLike(operandOf(number), (Math.sign(number) * Math.round(Math.abs(number) * shift)) / shift);
  }),
};
