// What a run says about its own reliability.
import { compareText } from "../objects/json.ts";
import type { Ref } from "../objects/ref.ts";
import { Table } from "./table.ts";
import type { World } from "./world.ts";

export interface Notice {
  /**
   * `unmodelled`: could change placement and is not simulated; it makes verdicts inconclusive.
   * `assumption`: simulated on a stated guess. `race`: the result depends on an undefined order.
   * `warning`: valid, and probably not what was meant.
   */
  kind: "unmodelled" | "assumption" | "race" | "warning";
  /** Stable, and what `assume:` lists: `topic/name`, such as `scheduler/volcano`. One notice is kept per id. */
  id: string;
  message: string;
  object?: Ref;
}

const notices = new Table<Notice>("notices", {
  fingerprint: (rows) =>
    rows
      .filter(([, { kind }]) => kind === "unmodelled")
      .map(([id]) => id)
      .sort(),
});

export function giveNotice(world: World, notice: Notice): void {
  // Whoever gives it first, the outcome is the same, so this is no conflict between steps.
  world.untraced(() => notices.get(world, notice.id) ?? notices.set(world, notice.id, notice));
}

export const noticesOf = (world: World): Notice[] => notices.rows(world).map(([, notice]) => notice);

/** Of many runs: one for each id, and the same one in whatever order they came. */
export function distinctNotices<Entry extends Pick<Notice, "id" | "message">>(entries: readonly Entry[]): Entry[] {
  const sorted = entries.toSorted((a, b) => compareText(a.id, b.id) || compareText(a.message, b.message));
  return sorted.filter(({ id }, position) => id !== sorted[position - 1]?.id);
}
