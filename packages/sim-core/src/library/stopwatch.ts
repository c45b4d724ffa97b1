// biome-ignore-all lint/style/noRestrictedGlobals: a budget is real time. It ends a search, and decides nothing in it.

/** How long a search may keep the event loop, and so a page or an abort, waiting. */
const LONGEST_TURN_MS = 50;

// Taken now, since a caller's tests may fake the clock later.
const realNowMs = performance.now.bind(performance);
const realSetTimeout = setTimeout;

/** A search's `shouldStop`. */
export function stopAfter(budgetMs: number, signal?: { aborted: boolean }): () => boolean | Promise<boolean> {
  let turnBeganMs = realNowMs();
  const deadlineMs = turnBeganMs + budgetMs;
  const isOver = () => signal?.aborted === true || realNowMs() > deadlineMs;
  async function afterOthersTurn(): Promise<boolean> {
    await new Promise((resume) => realSetTimeout(resume));
    turnBeganMs = realNowMs();
    return isOver();
  }
  return () => (realNowMs() - turnBeganMs < LONGEST_TURN_MS ? isOver() : afterOthersTurn());
}
