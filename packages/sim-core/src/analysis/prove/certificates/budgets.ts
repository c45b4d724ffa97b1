// A budget always frees up. Every pod that is evicted is replaced and gets Ready, so while a drain waits the budget's
// pods all come to be Ready, and then it allows what it allows at the end of a trial run.

import type { Ref } from "../../../api/ref.ts";
import type { PodDisruptionBudget } from "../../../api/shapes/cluster.ts";
import { budgetsCovering } from "../../../controllers/disruption/budget-index.ts";
import type { Simulation } from "../../../simulation/simulation.ts";
import { groupBy } from "../../../support/collections.ts";
import { demand } from "./conditions.ts";
import { type Mover, mostEvictedFrom } from "./movers.ts";
import type { Plan } from "./plan.ts";
import { podsThatStay } from "./pods.ts";
import { AT_THE_START } from "./timings.ts";
import type { TrialRuns } from "./trial-runs.ts";

/** Workloads that wait for each other: those under one budget, or a single one without. */
export interface Unit {
  movers: Mover[];
  budget?: { ref: Ref; mostAllowed: number };
}

function budgetOf({ ref, originals, forms }: Mover, { start }: TrialRuns): Ref | undefined {
  const covers = [...originals, ...forms].map((pod) => budgetsCovering(start, pod));
  demand(
    "one-budget",
    covers.every((budgets) => budgets.length <= 1 && budgets[0] === covers[0]![0]),
    `the pods of ${ref} are under more than one disruption budget, or not all under the same`,
  );
  return covers[0]?.[0];
}

const allowedIn = ({ world }: Simulation, budget: Ref) =>
  world.store.get<PodDisruptionBudget>(budget)!.status?.disruptionsAllowed ?? 0;

export function unitsOf(plan: Plan, runs: TrialRuns, movers: readonly Mover[]): Unit[] {
  if (plan.emptied.size === 0) return movers.map((mover) => ({ movers: [mover] }));
  const overStaying = new Set(podsThatStay(plan, runs.start).flatMap((pod) => budgetsCovering(runs.start, pod)));
  return [...groupBy(movers, (mover) => budgetOf(mover, runs))].flatMap(([ref, own]): Unit[] => {
    if (ref === undefined) return own.map((mover) => ({ movers: [mover] }));
    demand("one-budget", !overStaying.has(ref), `${ref} also counts the DaemonSet pods of a node that is emptied`);
    // With one change at most, the two trial runs show every state in which its pods can rest.
    const changed = own.filter(({ change, createdAt }) => change || (createdAt && createdAt !== AT_THE_START));
    demand("one-budget", changed.length <= 1, `${ref} counts the pods of several workloads that change`);
    const allowed = [runs.before, runs.after].map((run) => allowedIn(run, ref));
    const isAsked = own.some((mover) => mostEvictedFrom(mover, plan) > 0);
    demand("budget", !isAsked || Math.min(...allowed) >= 1, `${ref} allows no eviction even when its pods are well`);
    return [{ movers: own, budget: { ref, mostAllowed: Math.max(...allowed) } }];
  });
}
