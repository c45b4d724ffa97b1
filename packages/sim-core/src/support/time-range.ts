// A time that is not known exactly: `1m..10m`. A single value is a range of one.
import { formatDuration, parseDuration } from "./duration.ts";

export interface TimeRange {
  leastMs: number;
  mostMs: number;
}

export const exactly = (spanMs: number): TimeRange => ({ leastMs: spanMs, mostMs: spanMs });

export const isExact = ({ leastMs, mostMs }: TimeRange): boolean => leastMs === mostMs;

/** Undefined also for a range that ends before it begins. */
export function parseTimeRange(text: string): TimeRange | undefined {
  const ends = text.split(/ *\.\. */);
  // `1s...5s` would otherwise end at half a second.
  if (ends.length > 2 || text.includes("...")) return undefined;
  const [leastMs, mostMs] = [parseDuration(ends[0]!), parseDuration(ends.at(-1)!)];
  return leastMs !== undefined && mostMs !== undefined && leastMs <= mostMs ? { leastMs, mostMs } : undefined;
}

export const formatTimeRange = (range: TimeRange): string =>
  isExact(range) ? formatDuration(range.leastMs) : `${formatDuration(range.leastMs)}..${formatDuration(range.mostMs)}`;

export const TIME_RANGE_MEND = "Write a number and a unit (200ms, 90s, 1h30m), or a range, shortest first (5s..1m)";
