// Strings and regular expressions. Positions count code points.

import { compareText } from "../../../support/json.ts";
import { compileSteps, RegexError, regexFindAll, regexMatches, regexSteps } from "../../../support/regex.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { fail, noOverload } from "../language/errors.ts";
import type { Activation } from "../language/library.ts";
import { define } from "../language/library.ts";
import type { Meter } from "../language/meter.ts";
import { numberIn, type Value } from "../language/values.ts";
import { stringOf } from "./standard.ts";

const REGEX_STEPS_PER_STEP = 50;

const pointsOf = (text: string) => (/[\ud800-\udbff]/.test(text) ? [...text] : text);
const lengthOf = (text: string) => BigInt(pointsOf(text).length);

/** The offset in JavaScript's units. */
function offsetOf(text: string, position: bigint): number {
  const points = pointsOf(text);
  if (position < 0n || position > points.length) fail(`index out of range: ${position}`);
  return typeof points === "string" ? Number(position) : points.slice(0, Number(position)).join("").length;
}

const positionOf = (text: string, offset: number) => (offset < 0 ? -1n : lengthOf(text.slice(0, offset)));

function substring(text: string, start: bigint, end: bigint): string {
  const [from, to] = [offsetOf(text, start), offsetOf(text, end)];
  return from <= to ? text.slice(from, to) : fail(`invalid substring range. start: ${start}, end: ${end}`);
}

function split(text: string, separator: string, most: bigint, { meter }: Activation): string[] {
  const parts = separator === "" ? [...text] : text.split(separator);
  meter.charge(parts.length);
  if (most < 0n || most >= parts.length) return parts;
  return most === 0n ? [] : [...parts.slice(0, Number(most) - 1), parts.slice(Number(most) - 1).join(separator)];
}

function join(list: Value[], separator: string, { meter }: Activation): string {
  meter.charge(list.length);
  for (const item of list) meter.chargeText(typeof item === "string" ? item.length + separator.length : noOverload());
  return list.join(separator);
}

function replace(text: string, old: string, replacement: string, most: bigint, activation: Activation): string {
  const parts = old === "" ? ["", ...text, ""] : text.split(old);
  const kept = most < 0n ? [] : parts.splice(Number(most) + 1);
  return [join(parts, replacement, activation), ...kept].join(old);
}

function show(value: Value, meter: Meter, nested = false): string {
  meter.charge(1);
  const inner = (item: Value) => show(item, meter, true);
  if (Array.isArray(value)) return `[${value.map(inner).join(", ")}]`;
  if (value instanceof Map)
    return `{${[...value]
      .map(([key, item]) => `${inner(key)}:${inner(item)}`)
      .sort(compareText)
      .join(", ")}}`;
  if (typeof value === "number" && nested) return value.toFixed(6);
  if (typeof value !== "string") return value === null ? "null" : stringOf(value);
  meter.chargeText(value.length);
  return nested ? JSON.stringify(value) : value;
}

const RADIX: Record<string, number> = { d: 10, b: 2, o: 8, x: 16, X: 16 };

function format(template: string, values: Value[], { meter }: Activation): string {
  let used = 0;
  return template.replace(/%(?:\.(\d\d?))?(.)/g, (clause, precision: string | undefined, verb: string) => {
    if (verb === "%") return verb;
    if (used === values.length) fail(`index ${used} out of range`);
    const value = values[used++]!;
    const number = numberIn(value);
    if (verb === "s") return show(value, meter);
    if (verb === "f" && typeof number === "number") return number.toFixed(Number(precision ?? 6));
    if (!RADIX[verb] || typeof number !== "bigint")
      throw new Unmodelled(`\`${clause}\` is not evaluated for this type`);
    return verb === "X" ? number.toString(16).toUpperCase() : number.toString(RADIX[verb]);
  });
}

export function withRegex<T>(pattern: string, text: string, { meter }: Activation, run: () => T): T {
  try {
    meter.charge(Math.ceil(compileSteps(pattern) / 2));
    meter.charge(Math.ceil(regexSteps(pattern, text) / REGEX_STEPS_PER_STEP));
    return run();
  } catch (error) {
    if (error instanceof RegexError) fail(error.message);
    throw error;
  }
}

const matches = (text: string, pattern: string, activation: Activation) =>
  withRegex(pattern, text, activation, () => regexMatches(pattern, text));

function findAll(text: string, pattern: string, most: bigint, activation: Activation): string[] {
  const found = withRegex(pattern, text, activation, () => regexFindAll(pattern, text, Number(most)));
  activation.meter.chargeText(found.length * text.length);
  return found;
}

export const stringLibrary = [
  define("size", ["string"], lengthOf),
  define(".size", ["string"], lengthOf),
  define(".contains", ["string", "string"], (text, part) => text.includes(part)),
  define(".startsWith", ["string", "string"], (text, part) => text.startsWith(part)),
  define(".endsWith", ["string", "string"], (text, part) => text.endsWith(part)),
  define(".charAt", ["string", "int"], (text, at) => [...text.slice(offsetOf(text, at))][0] ?? ""),
  define(".indexOf", ["string", "string"], (text, part) => positionOf(text, text.indexOf(part))),
  define(".indexOf", ["string", "string", "int"], (text, part, from) =>
    positionOf(text, text.indexOf(part, offsetOf(text, from))),
  ),
  define(".lastIndexOf", ["string", "string"], (text, part) => positionOf(text, text.lastIndexOf(part))),
  define(".lastIndexOf", ["string", "string", "int"], (text, part, from) =>
    positionOf(text, text.lastIndexOf(part, offsetOf(text, from))),
  ),
  define(".lowerAscii", ["string"], (text) => text.replace(/[A-Z]+/g, (part) => part.toLowerCase())),
  define(".upperAscii", ["string"], (text) => text.replace(/[a-z]+/g, (part) => part.toUpperCase())),
  define(".trim", ["string"], (text) => text.trim()),
  define(".substring", ["string", "int"], (text, start) => substring(text, start, lengthOf(text))),
  define(".substring", ["string", "int", "int"], substring),
  define(".split", ["string", "string"], (text, separator, activation) => split(text, separator, -1n, activation)),
  define(".split", ["string", "string", "int"], split),
  define(".replace", ["string", "string", "string"], (text, old, by, activation) =>
    replace(text, old, by, -1n, activation),
  ),
  define(".replace", ["string", "string", "string", "int"], replace),
  define(".join", ["list"], (list, activation) => join(list, "", activation)),
  define(".join", ["list", "string"], join),
  define(".format", ["string", "list"], format),
  define("strings.quote", ["string"], (text) => JSON.stringify(text)),
  define("matches", ["string", "string"], matches),
  define(".matches", ["string", "string"], matches),
  define(".find", ["string", "string"], (text, pattern, activation) => findAll(text, pattern, 1n, activation)[0] ?? ""),
  define(".findAll", ["string", "string"], (text, pattern, activation) => findAll(text, pattern, -1n, activation)),
  define(".findAll", ["string", "string", "int"], findAll),
  define("jsonpatch.escapeKey", ["string"], (key) => key.replaceAll("~", "~0").replaceAll("/", "~1")),
];
