// Go's duration syntax, in whole milliseconds.

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;

const UNIT_MS: Record<string, number> = {
  ns: 1e-6,
  us: 1e-3,
  µs: 1e-3,
  μs: 1e-3,
  ms: 1,
  s: SECOND_MS,
  m: MINUTE_MS,
  h: HOUR_MS,
};
const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h)/gy;
/** Go counts nanoseconds in 63 bits. */
const LONGEST_MS = 9_223_372_036_854;

/** Milliseconds with their fraction and sign; undefined where Go's `time.ParseDuration` fails. */
export function parseExactDuration(text: string): number | undefined {
  const unsigned = text.replace(/^[+-]/, "");
  if (unsigned === "0") return 0;
  let totalMs = 0;
  let length = 0;
  for (const [part, amount, unit] of unsigned.matchAll(PART)) {
    totalMs += Number(amount) * UNIT_MS[unit!]!;
    length += part.length;
  }
  if (length === 0 || length < unsigned.length || totalMs > LONGEST_MS) return undefined;
  return text.startsWith("-") ? -totalMs : totalMs;
}

/** A span of virtual time: not negative, and rounded to the millisecond. */
export function parseDuration(text: string): number | undefined {
  const exactMs = parseExactDuration(text);
  return exactMs === undefined || exactMs < 0 ? undefined : Math.abs(Math.round(exactMs));
}

/** `90_000` is `1m30s`; parts that are zero are left out. */
export function formatDuration(spanMs: number): string {
  if (spanMs > 0 && spanMs < SECOND_MS) return `${spanMs}ms`;
  const hours = Math.floor(spanMs / HOUR_MS);
  const minutes = Math.floor((spanMs % HOUR_MS) / MINUTE_MS);
  const seconds = (spanMs % MINUTE_MS) / SECOND_MS;
  return `${hours ? `${hours}h` : ""}${minutes ? `${minutes}m` : ""}${seconds ? `${seconds}s` : ""}` || "0s";
}
