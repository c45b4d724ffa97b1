import { isDeepStrictEqual } from "node:util";
import { search } from "@simsched/core/analysis/prove/search";
import { symmetryOf } from "@simsched/core/analysis/prove/symmetry";
import type { Prepared } from "@simsched/core/simulation/prepared";
import type { RunResult } from "@simsched/core/simulation/result/result";

/** The real endings that a search does not reach. Undefined if it is cut off before it has reached them all. */
export async function missedBySearch(
  prepared: Prepared,
  real: readonly unknown[],
  endingOf: (result: RunResult) => unknown,
  mostStates: number,
): Promise<readonly unknown[] | undefined> {
  let missed = real;
  const { complete } = await search(prepared, {
    symmetry: symmetryOf(prepared),
    reductions: { merging: true, lanes: true },
    shouldStop: (states) => missed.length === 0 || states > mostStates,
    onEnd(simulation) {
      const ending = endingOf(simulation.result({ events: false }));
      missed = missed.filter((one) => !isDeepStrictEqual(one, ending));
    },
  });
  return complete || missed.length === 0 ? missed : undefined;
}
