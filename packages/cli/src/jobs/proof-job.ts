import { type ProofResult, prepare, prove, type Scenario, timeBudget } from "@simsched/core/internal";
import type { Job } from "./job.ts";

export interface ProofSetup {
  scenarios: Scenario[];
  budgetMs: number;
  certify: boolean;
}

/** An item is a whole variant: a search that was cut into parts could no longer merge their equal states. */
export const proofJob: Job<ProofSetup, number, ProofResult> =
  ({ scenarios, budgetMs, certify }) =>
  async (position, control) => {
    // `control` gives the event loop its turns.
    const { used } = timeBudget(budgetMs);
    const prepared = await prepare(scenarios[position]!, { budget: { used } });
    let reported = 0;
    return prove(prepared, {
      certify,
      shouldStop(explored) {
        control.advance(explored - reported);
        reported = explored;
        return control.shouldStop();
      },
    });
  };
