// A disruption played as often as chance calls for, and what its samples show together.

import { groupBy } from "../../support/collections.ts";
import { affordableSamples, couldEndOtherwise } from "../sampling/chance.ts";
import { isTrueOfEveryCluster } from "./groups/cause.ts";
import type { PlannedDisruption } from "./planned-disruption.ts";
import type { Finding } from "./result.ts";
import { playDisruption, type SettledCluster, type TrialEnd } from "./settled-cluster.ts";

/** The seed's own run, and more where that met a choice that could matter. `takes` may leave turns to others. */
export function* samplesOf(
  origin: SettledCluster,
  disruption: PlannedDisruption,
  takes = (_turn: number) => true,
): Generator<TrialEnd> {
  const first = playDisruption(origin, disruption);
  const [before, { world }] = [origin.simulation.world, first.simulation];
  // Before the caller has it, who may play on.
  const count =
    first.meetsRange || couldEndOtherwise(world, before) ? affordableSamples(world.log.length - before.log.length) : 1;
  yield first;
  for (let turn = 1; turn < count; turn++) if (takes(turn)) yield playDisruption(origin, disruption, turn);
}

export const harmKey = ({ workload, problem, lasting }: Pick<Finding, "workload" | "problem" | "lasting">): string =>
  `${workload} ${problem} ${lasting}`;

/**
 * From the findings of each sample, each harm once. It is told as the first sample with it saw it, and so at the usual
 * times where it happens at those. Where the user gave a range, an outage is told at its longest.
 */
export function joinSamples<Found extends Finding>(
  samples: readonly (readonly Found[])[],
  meetsRange = false,
): Found[] {
  return [...groupBy(samples.flat(), harmKey).values()].map((same) => {
    const certain = same.some(({ doubts }) => !doubts) ? same.filter(({ doubts }) => !doubts) : same;
    // What every cluster has must not hide a weakness that only a later sample shows.
    const weak = certain.filter((finding) => !isTrueOfEveryCluster(finding));
    const forms = weak.length > 0 ? weak : certain;
    const told = meetsRange ? forms.reduce((a, b) => ((b.downtime ?? 0) > (a.downtime ?? 0) ? b : a)) : forms[0]!;
    return same.length < samples.length || forms.length < certain.length ? { ...told, byChance: true } : told;
  });
}
