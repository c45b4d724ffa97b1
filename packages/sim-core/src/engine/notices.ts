// What a run says about its own reliability.

import type { Ref } from "../api/ref.ts";
import { compareText } from "../support/json.ts";
import { workloadOf } from "./ownership.ts";
import { Table } from "./state/table.ts";
import type { World } from "./world.ts";

export interface Notice {
  /**
   * `unmodelled`: not simulated; it makes inconclusive the verdicts that it could change.
   * `assumption`: simulated on a stated guess. `race`: the result depends on an undefined order.
   * `warning`: valid, and probably not what was meant.
   */
  kind: "unmodelled" | "assumption" | "race" | "warning";
  /** Stable, and what `assume:` lists: `topic/name`, such as `scheduler/volcano`. Reports show one notice per id. */
  id: string;
  message: string;
  object?: Ref;
  /** Of an `unmodelled` one. Without it, the thing could do anything to any workload. */
  impact?: Impact;
}

/** What something that is not simulated could do. `simulation/judgement/impact.ts` turns this into the verdicts that it affects. */
export interface Impact {
  /**
   * `delay`: refuse or hold up the workload's pods, which cures nothing. `change`: also alter, start or stop them.
   * `add`: run pods of its own. `nodes`: add and remove nodes. `any`: all of these.
   */
  effect: "delay" | "change" | "add" | "nodes" | "any";
  /** Or a part of one, such as a pod. Default: every workload. */
  workload?: Ref;
  /** When it first mattered. Default: from the start. */
  sinceAtMs?: number;
  /** It was in the cluster before the run, so it matters only to what the run moves. */
  preexisting?: boolean;
}

/** The same thing may concern several workloads, and each counts. */
export const keyOfNotice = ({ id, impact }: Notice): string =>
  impact ? `${id} ${impact.effect} ${impact.workload ?? ""} ${impact.preexisting ?? false}` : id;

const notices = new Table<Notice>("notices", {
  fingerprint: (rows) =>
    rows
      .filter(([, { kind }]) => kind === "unmodelled")
      .map(([key, { impact }]) => `${key} ${impact?.sinceAtMs}`)
      .sort(),
});

function completed(world: World, notice: Notice): Notice {
  if (notice.kind !== "unmodelled") return notice;
  const impact: Impact = { effect: "any", sinceAtMs: world.nowMs, preexisting: world.isLoading, ...notice.impact };
  const subject = impact.workload === undefined ? undefined : world.store.get(impact.workload);
  return { ...notice, impact: subject ? { ...impact, workload: workloadOf(world.store, subject) } : impact };
}

export function giveNotice(world: World, given: Notice): void {
  // Whoever gives it first, the outcome is the same, so this is no conflict between steps.
  world.withoutFootprint(() => {
    const notice = completed(world, given);
    const key = keyOfNotice(notice);
    if (!notices.get(world, key)) notices.set(world, key, notice);
  });
}

export const noticesOf = (world: World): Notice[] => notices.rows(world).map(([, notice]) => notice);

/** So that what gives one of them again can be told from what was there before. */
export function forgetNotices(world: World): void {
  for (const [key] of notices.rows(world)) notices.delete(world, key);
}

/** Of many runs: one for each id, and the same one in whatever order they came. */
export function distinctNotices<Entry extends Pick<Notice, "id" | "message">>(entries: readonly Entry[]): Entry[] {
  const sorted = entries.toSorted((a, b) => compareText(a.id, b.id) || compareText(a.message, b.message));
  return sorted.filter(({ id }, position) => id !== sorted[position - 1]?.id);
}
