// What is not modelled and could change the outcome of one trial.

import type { Ref } from "../../api/ref.ts";
import type { Notice } from "../../engine/notices.ts";
import { canAddNodes } from "../../provisioning/provisioners.ts";
import { activityIn } from "../../simulation/judgement/activity.ts";
import { notAssumed } from "../../simulation/judgement/doubts.ts";
import { noticesAgainst } from "../../simulation/judgement/impact.ts";
import { once } from "../../support/memo.ts";
import type { SettledCluster } from "./settled-cluster.ts";

export interface TrialDoubts {
  /** Could have brought a problem that the trial did not find. */
  breaking: Notice[];
  /** Could have prevented this one. */
  curing(problem: { workload: Ref; lasting: boolean }): Notice[];
}

export function trialDoubts(origin: SettledCluster, { simulation }: SettledCluster): TrialDoubts {
  const { scenario } = simulation.prepared;
  const unmodelled = notAssumed(simulation.notices(), scenario.assume);
  const activity = once(() =>
    activityIn(simulation.world, origin.simulation.world.store.list("Pod"), canAddNodes(scenario)),
  );
  return {
    breaking: noticesAgainst("held", { check: "stuck" }, unmodelled, activity),
    curing: ({ workload, lasting }) =>
      noticesAgainst("violated", { check: "stuck", isAbout: (ref) => ref === workload }, unmodelled, activity).filter(
        // More nodes do not prevent an outage that ends by itself.
        ({ impact }) => lasting || impact?.effect !== "nodes",
      ),
  };
}
