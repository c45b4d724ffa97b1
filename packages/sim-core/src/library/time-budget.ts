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
