import type { Timestamp } from "../api/shapes/meta.ts";
import { SECOND_MS } from "../support/duration.ts";
import { memoByValue } from "../support/memo.ts";

/** Every run and every fork goes through much the same seconds. */
const timestampOfSecond = memoByValue((unixSecond: number) =>
  new Date(unixSecond * SECOND_MS).toISOString().replace(".000", ""),
);

const unixMsOf = memoByValue(Date.parse);

/** Converts between virtual time, which starts at 0, and the timestamps on objects. */
export class Calendar {
  /** The Unix time of instant 0. */
  readonly epochMs: number;

  constructor(epochMs: number) {
    this.epochMs = epochMs;
  }

  timestampOf(atMs: number): Timestamp {
    return timestampOfSecond(Math.floor((this.epochMs + atMs) / SECOND_MS));
  }

  /** Negative for a time before the run. */
  instantOf(timestamp: Timestamp): number {
    return unixMsOf(timestamp) - this.epochMs;
  }
}
