import type { Scenario } from "../scenario/scenario.ts";
import { lastEntryAtMs } from "../scenario/timeline/actions.ts";
import { HOUR_MS } from "../support/duration.ts";

const DAY_MS = 24 * HOUR_MS;

/** When a run is cut off: at its `until`, or else at the end of the day of its last timeline entry. */
export const limitMsOf = ({ untilMs, timeline }: Scenario): number =>
  untilMs ?? (Math.floor(lastEntryAtMs(timeline) / DAY_MS) + 1) * DAY_MS;
