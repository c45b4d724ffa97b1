import type { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { held, type Judgement, violated, violatedForGood } from "./check.ts";
import { firstAndMore } from "./first-violations.ts";
import type { Window } from "./window.ts";

export interface Bounds {
  atLeast?: number;
  atMost?: number;
}

/** Counts occurrences per subject and holds each count to the bounds. */
export class BoundedCounter {
  readonly #bounds: Bounds;
  readonly #counts: Table<{ count: number; message: string }>;

  constructor(window: Window, bounds: Bounds) {
    this.#bounds = bounds;
    // Past the bounds, one more changes no verdict.
    const cap = Math.max(bounds.atLeast ?? 0, (bounds.atMost ?? -1) + 1);
    this.#counts = window.table("counts", {
      fingerprint: (rows) => Object.fromEntries(rows.map(([subject, { count }]) => [subject, Math.min(count, cap)])),
    });
  }

  add(world: World, subject: string, describe: () => string): void {
    const { count = 0, message = describe() } = this.#counts.get(world, subject) ?? {};
    this.#counts.set(world, subject, { count: count + 1, message });
  }

  /** `expected` are the subjects that must reach the lower bound. */
  judge(world: World, expected: readonly string[], describe: (count: number, subject: string) => string): Judgement {
    const { atLeast = 0, atMost = Number.POSITIVE_INFINITY } = this.#bounds;
    const rows = this.#counts.rows(world);
    const excesses = rows
      .filter(([, { count }]) => count > atMost)
      .map(
        ([subject, { count, message }]) =>
          `${describe(count, subject)}, at most ${atMost} allowed; the first: ${message}`,
      );
    if (excesses.length > 0) return violatedForGood(firstAndMore(excesses));
    const countFor = (subject: string) => this.#counts.get(world, subject)?.count ?? 0;
    const shortfalls = expected
      .filter((subject) => countFor(subject) < atLeast)
      .map((subject) => `${describe(countFor(subject), subject)}, at least ${atLeast} expected`);
    if (shortfalls.length > 0) return violated(firstAndMore(shortfalls));
    const [highest] = rows.sort(([, a], [, b]) => b.count - a.count);
    return held(
      highest ? describe(highest[1].count, highest[0]) : describe(0, expected.length === 1 ? expected[0]! : ""),
    );
  }
}
