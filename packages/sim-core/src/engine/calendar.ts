import { SECOND_MS } from "../objects/duration.ts";
import type { Timestamp } from "../objects/shapes/meta.ts";

/** Converts between virtual time, which starts at 0, and the timestamps on objects. */
export class Calendar {
  /** The Unix time of instant 0. */
  readonly epochMs: number;
  #lastSecond = Number.NaN;
  #lastTimestamp = "";

  constructor(epochMs: number) {
    this.epochMs = epochMs;
  }

  timestampOf(atMs: number): Timestamp {
    const second = Math.floor((this.epochMs + atMs) / SECOND_MS);
    if (second !== this.#lastSecond) {
      this.#lastSecond = second;
      this.#lastTimestamp = new Date(second * SECOND_MS).toISOString().replace(".000", "");
    }
    return this.#lastTimestamp;
  }

  /** Negative for a time before the run. */
  instantOf(timestamp: Timestamp): number {
    return Date.parse(timestamp) - this.epochMs;
  }
}
