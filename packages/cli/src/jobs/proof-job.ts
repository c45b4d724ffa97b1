import { type ProofResult, prove } from "@simsched/core/analysis/prove/prove";
import { timeBudget } from "@simsched/core/library/stopwatch";
import type { Scenario } from "@simsched/core/scenario/scenario";
import { prepare } from "@simsched/core/simulation/prepare";
import type { Job } from "./job.ts";

export interface ProofSetup {
  scenarios: Scenario[];
  budgetMs: number;
}

/** An item is a whole variant: a search that was cut into parts could no longer merge their equal states. */
export const proofJob: Job<ProofSetup, number, ProofResult> =
  ({ scenarios, budgetMs }) =>
  async (position, control) => {
    // `control` gives the event loop its turns.
    const { used } = timeBudget(budgetMs);
    const prepared = await prepare(scenarios[position]!, { budget: { used } });
    let reported = 0;
    return prove(prepared, {
      shouldStop(explored) {
        control.advance(explored - reported);
        reported = explored;
        return control.shouldStop();
      },
    });
  };
