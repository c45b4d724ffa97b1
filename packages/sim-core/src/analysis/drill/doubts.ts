// What many runs of one scenario say about their reliability, in the form of a single run's result.
import type { Notice } from "../../engine/notices.ts";
import { groupBy } from "../../objects/collections.ts";
import { compareText } from "../../objects/json.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import type { RunResult } from "../../simulation/result.ts";

export type Doubts = Pick<RunResult, "unmodelled" | "notices">;

/** One for each id, and the same one in whatever order they came. */
export function distinctNotices<Entry extends Pick<Notice, "id" | "message">>(entries: readonly Entry[]): Entry[] {
  const sorted = entries.toSorted((a, b) => compareText(a.id, b.id) || compareText(a.message, b.message));
  return [...groupBy(sorted, ({ id }) => id).values()].map((same) => same[0]!);
}

export function doubtsOf({ assume }: Scenario, given: readonly Notice[]): Doubts {
  const notices = distinctNotices(given);
  return {
    unmodelled: notices
      .filter(({ kind }) => kind === "unmodelled")
      .map(({ id, message, object }) => ({ id, message, object, assumed: assume.includes(id) })),
    notices: notices.filter(({ kind }) => kind !== "unmodelled"),
  };
}

export const isInDoubt = ({ unmodelled }: Doubts): boolean => unmodelled.some(({ assumed }) => !assumed);
