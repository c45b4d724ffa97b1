// Kyverno's functions of time. "Now" is the simulation's clock, in UTC.
import { HOUR_MS, MINUTE_MS, parseExactDuration, SECOND_MS } from "../../../support/duration.ts";
import { RuleError } from "../faults.ts";
import { type JmesFunction, takes } from "./signature.ts";
import { type Moment, parseMoment } from "./time-layout.ts";

/** Go truncates times relative to the year 1. */
const YEAR_ONE_MS = -62_135_596_800_000;

/** As Go prints a duration: `1h0m0s`, `1.5s`, `250ms`. */
export function formatGoDuration(spanMs: number): string {
  if (spanMs < 0) return `-${formatGoDuration(-spanMs)}`;
  const tidy = (amount: number, places: number) => Number(amount.toFixed(places));
  if (spanMs === 0) return "0s";
  if (spanMs < 0.001) return `${tidy(spanMs * 1e6, 0)}ns`;
  if (spanMs < 1) return `${tidy(spanMs * 1e3, 3)}µs`;
  if (spanMs < SECOND_MS) return `${tidy(spanMs, 6)}ms`;
  const hours = spanMs >= HOUR_MS ? `${Math.floor(spanMs / HOUR_MS)}h` : "";
  const minutes = spanMs >= MINUTE_MS ? `${Math.floor((spanMs % HOUR_MS) / MINUTE_MS)}m` : "";
  return `${hours}${minutes}${tidy((spanMs % MINUTE_MS) / SECOND_MS, 9)}s`;
}

const wallClockOf = ({ unixMs, offsetMs }: Moment) => new Date(Math.floor(unixMs + offsetMs));

function format(moment: Moment): string {
  const wallClock = wallClockOf(moment);
  if (Number.isNaN(wallClock.getTime())) throw new RuleError("the time is out of range");
  const offset = new Date(Math.abs(moment.offsetMs)).toISOString().slice(11, 16);
  const zone = moment.offsetMs === 0 ? "Z" : `${moment.offsetMs < 0 ? "-" : "+"}${offset}`;
  return wallClock.toISOString().replace(/\.\d+Z$/, zone);
}

const inUtc = (unixMs: number) => format({ unixMs, offsetMs: 0 });
const instantOf = (text: string, layout = "") => parseMoment(text, layout).unixMs;

function moved(time: string, duration: string, move: (unixMs: number, spanMs: number) => number): string {
  const spanMs = parseExactDuration(duration);
  if (spanMs === undefined) throw new RuleError("invalid duration");
  const { unixMs, offsetMs } = parseMoment(time, "");
  return format({ unixMs: move(unixMs, spanMs), offsetMs });
}

export const TIME_FUNCTIONS: Record<string, JmesFunction> = {
  time_now: takes([], (_, { unixMs }) => inUtc(unixMs)),
  time_now_utc: takes([], (_, { unixMs }) => inUtc(unixMs)),
  time_utc: takes(["string"], ([time]) => inUtc(instantOf(time))),
  time_since: takes(["string", "string", "string"], ([layout, start, end], { unixMs }) =>
    formatGoDuration((end ? instantOf(end, layout) : unixMs) - instantOf(start, layout)),
  ),
  time_diff: takes(["string", "string"], ([start, end]) => formatGoDuration(instantOf(end) - instantOf(start))),
  time_before: takes(["string", "string"], ([a, b]) => instantOf(a) < instantOf(b)),
  time_after: takes(["string", "string"], ([a, b]) => instantOf(a) > instantOf(b)),
  time_between: takes(
    ["string", "string", "string"],
    ([time, start, end]) => instantOf(start) < instantOf(time) && instantOf(time) < instantOf(end),
  ),
  time_add: takes(["string", "string"], ([time, span]) => moved(time, span, (unixMs, spanMs) => unixMs + spanMs)),
  time_truncate: takes(["string", "string"], ([time, span]) =>
    moved(time, span, (unixMs, spanMs) => (spanMs > 0 ? unixMs - ((unixMs - YEAR_ONE_MS) % spanMs) : unixMs)),
  ),
  time_parse: takes(["string", "string"], ([layout, time]) =>
    /^\d+$/.test(layout) ? inUtc(Number(time) * SECOND_MS) : format(parseMoment(time, layout)),
  ),
  time_to_cron: takes(["string"], ([time]) => {
    const at = wallClockOf(parseMoment(time, ""));
    return [at.getUTCMinutes(), at.getUTCHours(), at.getUTCDate(), at.getUTCMonth() + 1, at.getUTCDay()].join(" ");
  }),
};
