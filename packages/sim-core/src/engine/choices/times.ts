// Times that are left to chance. An option is a number of milliseconds beyond the least.

import { formatDuration } from "../../support/duration.ts";
import type { TimeRange } from "../../support/time-range.ts";
import type { Chooser, Timed } from "./chooser.ts";

const SUBJECTS: Record<Timed, string> = {
  start: "the start-up time of",
  stop: "the shutdown time of",
  run: "the running time of",
  boot: "the boot time of",
  entry: "the time of",
};

function choose(chooser: Chooser, kind: "time" | "delay", timed: Timed, name: string, range: TimeRange): number {
  const { leastMs, mostMs } = range;
  if (mostMs <= leastMs) return leastMs;
  const label = (option: number) => formatDuration(leastMs + option);
  const subject = `${SUBJECTS[timed]} ${name}`;
  return leastMs + chooser.choose({ kind, subject, count: mostMs - leastMs + 1, label, timed });
}

/** A value from a range that the user wrote. */
export const chooseTime = (chooser: Chooser, timed: Timed, name: string, range: TimeRange): number =>
  choose(chooser, "time", timed, name, range);

/** For a time that nobody has set: the least, which is the usual one, unless this run tries delays. */
export const chooseDelayed = (chooser: Chooser, timed: Timed, name: string, range: TimeRange): number =>
  chooser.triesDelays ? choose(chooser, "delay", timed, name, range) : range.leastMs;
