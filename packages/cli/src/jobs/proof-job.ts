import { type ProofResult, prove } from "@simsched/core/analysis/prove/prove";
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
    const prepared = await prepare(scenarios[position]!);
    const deadline = performance.now() + budgetMs;
    let reported = 0;
    return prove(prepared, {
      shouldStop(explored) {
        control.advance(explored - reported);
        reported = explored;
        return performance.now() > deadline || control.shouldStop();
      },
    });
  };
