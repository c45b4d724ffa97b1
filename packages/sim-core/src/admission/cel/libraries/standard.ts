// Conversions, optionals, math and time.
import { parseExactDuration } from "../../../support/duration.ts";
import { fail, noOverload } from "../language/errors.ts";
import { define } from "../language/library.ts";
import {
  checkedInt,
  checkedUint,
  compare,
  isOpaque,
  numberIn,
  Opaque,
  optional,
  typeOf,
  type Value,
  valueOfOptional,
} from "../language/values.ts";

export const NANOS_PER_MS = 1_000_000n;
const NANOS_PER_SECOND = 1_000_000_000n;
const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)$/;

const unconvertible = (from: string, to: string) => fail(`type conversion error from '${from}' to '${to}'`);
const truncated = (value: number) => (Number.isFinite(value) ? BigInt(Math.trunc(value)) : fail("integer overflow"));
const parseInteger = (text: string, to: string) =>
  /^[+-]?\d{1,40}$/.test(text) ? BigInt(text) : unconvertible("string", to);
const dateOf = (nanos: bigint) => new Date(Number(nanos / NANOS_PER_MS));

function parseTimestamp(text: string): Opaque {
  const [, seconds, fraction = "", zone] = RFC_3339.exec(text) ?? [];
  const unixMs = Date.parse(`${seconds}${zone}`);
  if (seconds === undefined || Number.isNaN(unixMs)) unconvertible("string", "google.protobuf.Timestamp");
  return new Opaque("timestamp", BigInt(unixMs) * NANOS_PER_MS + BigInt(fraction.padEnd(9, "0")));
}

function parseSpan(text: string): Opaque {
  const spanMs = parseExactDuration(text) ?? unconvertible("string", "google.protobuf.Duration");
  return new Opaque("duration", BigInt(Math.round(spanMs * 1e6)));
}

/** Go's `%g`. */
function formatDouble(value: number): string {
  const [digits, exponent = "0"] = value.toExponential().split("e");
  if (Number(exponent) >= -4 && Number(exponent) < 6)
    return `${value}`.replace(/^(-?)Infinity/, (_, sign) => `${sign || "+"}Inf`);
  return `${digits}e${exponent[0]}${exponent.slice(1).padStart(2, "0")}`;
}

export function stringOf(value: Value): string {
  if (typeof value === "number") return formatDouble(value);
  if (typeof value !== "object") return `${value}`;
  if (value instanceof Uint8Array) return new TextDecoder().decode(value);
  if (isOpaque(value, "uint")) return `${value.payload}`;
  if (isOpaque(value, "duration")) return `${Number(value.payload) / 1e9}s`;
  if (isOpaque(value, "timestamp"))
    return (
      dateOf(value.payload)
        .toJSON()
        ?.replace(/\.?0*Z$/, "Z") ?? fail("timestamp overflow")
    );
  return noOverload();
}

const isZero = (value: Value) =>
  !value || (value instanceof Map && value.size === 0) || (Array.isArray(value) && value.length === 0);

const conversions = [
  define("dyn", ["any"], (value) => value),
  define("type", ["any"], (value) => new Opaque("type", typeOf(value))),
  define("string", ["any"], stringOf),
  define("bytes", ["string"], (text) => new TextEncoder().encode(text)),
  define("bytes", ["bytes"], (bytes) => bytes),
  define("bool", ["bool"], (value) => value),
  define(
    "bool",
    ["string"],
    (text) =>
      /^(1|t|T|true|True|TRUE)$/.test(text) ||
      (/^(0|f|F|false|False|FALSE)$/.test(text) ? false : unconvertible("string", "bool")),
  ),
  ...(["int", "uint"] as const).flatMap((name) => {
    const checked = name === "int" ? checkedInt : checkedUint;
    return [
      define(name, ["int"], checked),
      define(name, ["uint"], checked),
      define(name, ["double"], (value) => checked(truncated(value))),
      define(name, ["string"], (text) => checked(parseInteger(text, name))),
    ];
  }),
  define("int", ["timestamp"], (nanos) => nanos / NANOS_PER_SECOND),
  define("double", ["string"], (text) =>
    /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : unconvertible("string", "double"),
  ),
  define("double", ["any"], (value) => Number(numberIn(value) ?? noOverload())),
];

const optionals = [
  define("optional.of", ["any"], optional),
  define("optional.none", [], () => optional()),
  define("optional.ofNonZeroValue", ["any"], (value) => optional(isZero(value) ? undefined : value)),
  define(".hasValue", ["optional"], (value) => value !== undefined),
  define(".value", ["optional"], valueOfOptional),
];

const DATE_PARTS: Record<string, (date: Date) => number> = {
  getFullYear: (date) => date.getUTCFullYear(),
  getMonth: (date) => date.getUTCMonth(),
  getDate: (date) => date.getUTCDate(),
  getDayOfMonth: (date) => date.getUTCDate() - 1,
  getDayOfWeek: (date) => date.getUTCDay(),
  getDayOfYear: (date) => (date.getTime() - Date.UTC(date.getUTCFullYear())) / 86_400_000,
  getHours: (date) => date.getUTCHours(),
  getMinutes: (date) => date.getUTCMinutes(),
  getSeconds: (date) => date.getUTCSeconds(),
  getMilliseconds: (date) => date.getUTCMilliseconds(),
};
const UNIT_MS = { getHours: 3_600_000n, getMinutes: 60_000n, getSeconds: 1000n, getMilliseconds: 1n };

const time = [
  define("duration", ["string"], parseSpan),
  define("duration", ["duration"], (nanos) => new Opaque("duration", nanos)),
  define("timestamp", ["string"], parseTimestamp),
  define("timestamp", ["timestamp"], (nanos) => new Opaque("timestamp", nanos)),
  define("timestamp", ["int"], (seconds) => new Opaque("timestamp", seconds * NANOS_PER_SECOND)),
  ...Object.entries(DATE_PARTS).map(([name, part]) =>
    define(`.${name}`, ["timestamp"], (nanos) => truncated(part(dateOf(nanos)))),
  ),
  ...Object.entries(UNIT_MS).map(([name, unitMs]) =>
    define(`.${name}`, ["duration"], (nanos) => nanos / NANOS_PER_MS / unitMs),
  ),
];

export const standardLibrary = [...conversions, ...optionals, ...time];

/** Kyverno has these; the API server does not. */
export const mathLibrary = [
  ...Object.entries({ "math.greatest": 1, "math.least": -1 }).flatMap(([name, sign]) => [
    define(name, ["any", "any"], (a, b, { meter }) => (compare(b, a, meter) === sign ? b : a)),
    define(name, ["list"], (list, { meter }) => {
      meter.charge(list.length);
      if (list.length === 0) fail(`${name}() list argument must not be empty`);
      return list.reduce((a, b) => (compare(b, a, meter) === sign ? b : a));
    }),
  ]),
  define("math.ceil", ["double"], Math.ceil),
  define("math.floor", ["double"], Math.floor),
  define("math.trunc", ["double"], Math.trunc),
  define("math.round", ["double"], (value) => Math.sign(value) * Math.round(Math.abs(value))),
  define("math.abs", ["double"], Math.abs),
  define("math.abs", ["int"], (value) => checkedInt(value < 0n ? -value : value)),
];
