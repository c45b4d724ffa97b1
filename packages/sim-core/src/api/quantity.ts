// Kubernetes quantities, parsed exactly and rounded up as the API rounds them.
import { memoByValue } from "../support/memo.ts";
import type { Quantity } from "./shapes/meta.ts";

export type QuantityFormat = "binary" | "decimal" | "exponent";

export interface ExactQuantity {
  /** Billionths, the finest that the API keeps. */
  nanos: bigint;
  format: QuantityFormat;
}

const SYNTAX = /^([+-]?)(\d*)(?:\.(\d*))?(?:([KMGTPE]i)|[eE]([+-]?\d{1,3})|([numkMGTPE]))?$/;
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
export const NANOS_PER_UNIT = 10n ** 9n;
const NANOS_PER_MILLI = 10n ** 6n;
const LONGEST_TEXT = 64;

/** Rounds away from zero. */
const divideUp = (a: bigint, b: bigint): bigint => (a < 0n ? a - b + 1n : a + b - 1n) / b;

/** Undefined when the API server would refuse it. */
export function parseQuantity(quantity: Quantity): ExactQuantity | undefined {
  const text = String(quantity);
  const match = text.length > LONGEST_TEXT ? null : SYNTAX.exec(text);
  if (!match) return undefined;
  const [, sign, whole, fraction = "", binary, exponent, decimal = ""] = match;
  if (whole === "" && fraction === "") return undefined;
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(BINARY_SUFFIXES.indexOf(binary ?? ""));
  const power = (exponent ? Number(exponent) + 9 : DECIMAL_SUFFIXES.indexOf(decimal) * 3) - fraction.length;
  const nanos = power >= 0 ? digits * 10n ** BigInt(power) : divideUp(digits, 10n ** BigInt(-power));
  return { nanos: sign === "-" ? -nanos : nanos, format: binary ? "binary" : exponent ? "exponent" : "decimal" };
}

/** The canonical text, as the API server writes it back: `1.5Gi` is `1536Mi`, `0.5` is `500m`. */
export function formatQuantity({ nanos, format }: ExactQuantity): string {
  if (nanos === 0n) return "0";
  const units = nanos / NANOS_PER_UNIT;
  if (format === "binary" && nanos % NANOS_PER_UNIT === 0n && (units >= 1024n || units <= -1024n)) {
    const [digits, steps] = factorOut(units, 1024n, BINARY_SUFFIXES.length - 1);
    return `${digits}${BINARY_SUFFIXES[steps]}`;
  }
  const [digits, steps] = factorOut(nanos, 1000n, DECIMAL_SUFFIXES.length - 1);
  const exponent = steps * 3 - 9;
  return `${digits}${format === "exponent" && exponent !== 0 ? `e${exponent}` : DECIMAL_SUFFIXES[steps]}`;
}

function factorOut(value: bigint, base: bigint, mostSteps: number): [digits: bigint, steps: number] {
  let [digits, steps] = [value, 0];
  while (steps < mostSteps && digits % base === 0n) [digits, steps] = [digits / base, steps + 1];
  return [digits, steps];
}

const converter = <Amount>(convert: (nanos: bigint, format: QuantityFormat) => Amount) =>
  memoByValue((quantity: Quantity) => {
    const exact = parseQuantity(quantity);
    if (!exact) throw new Error(`an invalid quantity got past validation: ${quantity}`);
    return convert(exact.nanos, exact.format);
  });

const isReadable = memoByValue((quantity: Quantity) => parseQuantity(quantity) !== undefined);

export const isQuantity = (value: unknown): boolean =>
  (typeof value === "string" || typeof value === "number") && isReadable(value);

/** As the API server stores an amount of a resource: rounded up to thousandths, in its canonical text. */
export const storedSpelling = converter((nanos, format) =>
  formatQuantity({ nanos: divideUp(nanos, NANOS_PER_MILLI) * NANOS_PER_MILLI, format }),
);

/** Whole units (bytes, devices), rounded up. */
export const wholeValue = converter((nanos) => Number(divideUp(nanos, NANOS_PER_UNIT)));
/** Thousandths, rounded up. */
export const milliValue = converter((nanos) => Number(divideUp(nanos, NANOS_PER_MILLI)));
/** Thousandths for sums of sizes, which pass 2^53 at 8Ti. */
export const exactMillis = converter((nanos) => divideUp(nanos, NANOS_PER_MILLI));

/** In the scheduler's unit for that resource: millicores for `cpu`, whole units for the rest. */
export const amountOf = (resource: string, quantity: Quantity): number =>
  resource === "cpu" ? milliValue(quantity) : wholeValue(quantity);

const isSize = (resource: string): boolean => /memory$|storage$|hugepages-/.test(resource);

/** The inverse of `amountOf`: an exact quantity to write into an object. */
export function quantityOf(resource: string, amount: number): string {
  const nanos = BigInt(amount) * (resource === "cpu" ? NANOS_PER_MILLI : NANOS_PER_UNIT);
  return formatQuantity({ nanos, format: isSize(resource) ? "binary" : "decimal" });
}

/** Rounded for people to read: `1.3Gi`, `250m`, `2.5`. */
export function describeAmount(resource: string, amount: number): string {
  if (resource === "cpu") return Math.abs(amount) < 1000 && amount !== 0 ? `${amount}m` : `${amount / 1000}`;
  if (!isSize(resource)) return `${amount}`;
  const steps = BINARY_SUFFIXES.findLastIndex((_, step) => step === 0 || Math.abs(amount) >= 1024 ** step);
  return `${Number((amount / 1024 ** steps).toFixed(steps > 2 ? 2 : 0))}${BINARY_SUFFIXES[steps]}`;
}
