import type { Scenario } from "../scenario/scenario.ts";
import { HOUR_MS } from "../support/duration.ts";

const DAY_MS = 24 * HOUR_MS;

/** When a run is cut off: at its `until`, or else at the end of the day of its last timeline entry. */
export const limitMsOf = ({ untilMs, timeline }: Scenario): number =>
  untilMs ?? (Math.floor((timeline.at(-1)?.atMs ?? 0) / DAY_MS) + 1) * DAY_MS;
