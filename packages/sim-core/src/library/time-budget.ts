// biome-ignore-all lint/style/noRestrictedGlobals: a budget is real time. It ends a search, and decides nothing in it.
import type { Budget } from "../engine/budget.ts";

/** How long a search may keep the event loop, and so a page or an abort, waiting. */
const LONGEST_TURN_MS = 50;

// Taken now, since a caller's tests may fake the clock later.
const realNowMs = performance.now.bind(performance);
const realSetTimeout = setTimeout;

/** Real time from now on. A signal that has fired uses all of it up. */
export function timeBudget(budgetMs: number, signal?: { readonly aborted: boolean }): Budget {
  const startMs = realNowMs();
  let turnBeganMs = startMs;
  async function letOthersRun(): Promise<void> {
    await new Promise((resume) => realSetTimeout(resume));
    turnBeganMs = realNowMs();
  }
  return {
    used: () => (signal?.aborted || budgetMs === 0 ? 1 : (realNowMs() - startMs) / budgetMs),
    pause: () => (realNowMs() - turnBeganMs < LONGEST_TURN_MS ? undefined : letOthersRun()),
  };
}

const FIX_BUDGET_MS = 10_000;
/** In a larger cluster, that time is not enough to verify one fix. */
const MOST_PODS_FOR_FIXES = 1000;

/** The time that a diff has for finding fixes, given the cluster's pods. */
export const fixBudgetOf = (budgetMs: number | undefined) => (pods: number) =>
  budgetMs === undefined && pods > MOST_PODS_FOR_FIXES ? undefined : timeBudget(budgetMs ?? FIX_BUDGET_MS);
