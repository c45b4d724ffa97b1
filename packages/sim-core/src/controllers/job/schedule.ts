// When a CronJob is due. Times here are Unix milliseconds.
import { Cron } from "croner";
import type { CronJob } from "../../api/shapes/workloads.ts";
import { MINUTE_MS, parseDuration, SECOND_MS } from "../../support/duration.ts";
import { memoByIdentity } from "../../support/memo.ts";

export interface Schedule {
  /** The first time after that one; infinite if there is none. */
  after(unixMs: number): number;
  /** The last time after `sinceMs` and up to `untilMs`. */
  latest(sinceMs: number, untilMs: number): number | undefined;
}

const ZONE_PREFIX = /^(?:CRON_)?TZ=(\S+)\s+(.*)$/;

function interval(periodMs: number): Schedule {
  return {
    after: (unixMs) => unixMs + periodMs,
    latest: (sinceMs, untilMs) =>
      untilMs - sinceMs < periodMs ? undefined : untilMs - ((untilMs - sinceMs) % periodMs),
  };
}

function calendar(pattern: string, timezone: string | undefined): Schedule {
  const cron = new Cron(pattern, {
    mode: "5-part",
    sloppyRanges: true,
    ...(timezone ? { timezone } : { utcOffset: 0 }),
  });
  const after = (unixMs: number) => cron.nextRun(new Date(unixMs))?.getTime() ?? Number.POSITIVE_INFINITY;
  // An unknown zone shows only when a time is asked for.
  after(0);
  return {
    after,
    // Looks back in growing spans, since the last run may be a minute or years ago.
    latest(sinceMs, untilMs) {
      if (after(sinceMs) > untilMs) return undefined;
      let spanMs = MINUTE_MS;
      while (after(untilMs - spanMs) > untilMs) spanMs *= 2;
      let found = after(untilMs - spanMs);
      for (let next = after(found); next <= untilMs; next = after(found)) found = next;
      return found;
    },
  };
}

/** Without a time zone the control plane's own counts, which is taken to be UTC. A string says what is wrong. */
export const scheduleOf = memoByIdentity(
  ({ schedule, timeZone }: Pick<CronJob["spec"], "schedule" | "timeZone">): Schedule | string => {
    const [, zone = timeZone, pattern = schedule.trim()] = ZONE_PREFIX.exec(schedule) ?? [];
    if (pattern.startsWith("@every ")) {
      const periodMs = parseDuration(pattern.slice("@every ".length));
      return periodMs === undefined
        ? "not a duration"
        : interval(Math.max(SECOND_MS, periodMs - (periodMs % SECOND_MS)));
    }
    // The library would read text with a colon as one date.
    if (pattern.includes(":")) return "expected exactly 5 fields";
    try {
      return calendar(pattern.replace(/\?/g, "*"), zone);
    } catch (error) {
      return (error as Error).message;
    }
  },
);
