import { SECOND_MS } from "../objects/duration.ts";
import type { Timestamp } from "../objects/shapes/meta.ts";

const MOST_REMEMBERED = 10_000;

/** Converts between virtual time, which starts at 0, and the timestamps on objects. */
export class Calendar {
  /** The Unix time of instant 0. */
  readonly epochMs: number;
  /** By Unix second. Every run and every fork goes through much the same ones. */
  readonly #timestamps = new Map<number, Timestamp>();

  constructor(epochMs: number) {
    this.epochMs = epochMs;
  }

  timestampOf(atMs: number): Timestamp {
    const second = Math.floor((this.epochMs + atMs) / SECOND_MS);
    let timestamp = this.#timestamps.get(second);
    if (timestamp === undefined) {
      if (this.#timestamps.size === MOST_REMEMBERED) this.#timestamps.clear();
      timestamp = new Date(second * SECOND_MS).toISOString().replace(".000", "");
      this.#timestamps.set(second, timestamp);
    }
    return timestamp;
  }

  /** Negative for a time before the run. */
  instantOf(timestamp: Timestamp): number {
    return Date.parse(timestamp) - this.epochMs;
  }
}
