// The samples of one count, and whether it works in them.

import type { Node } from "../../api/shapes/node.ts";
import { NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import { offeredGroupsOf } from "../../provisioning/provisioners.ts";
import { countOf, sumOf } from "../../support/collections.ts";
import type { SettledCluster } from "../drill/settled-cluster.ts";
import type { Limit, Loss, Sizing } from "./result.ts";
import type { CapacityRuns } from "./runs.ts";
import type { CapacityTrial, Effort } from "./trial.ts";
import { samplesWorth } from "./trial.ts";

/** Of one sample. */
export interface CountResult {
  /** Absent when the scenario cannot be played at that count. */
  trial?: CapacityTrial;
  limit?: Limit;
  isHopeless?: boolean;
  /** How many more nodes, or fewer replicas, the requests of the stranded pods add up to. */
  shortBy?: number;
}

export type Judge = (count: number, turn: number, effort?: Effort) => Promise<CountResult>;

export interface Outcome extends Omit<CountResult, "trial"> {
  samples: number;
  /** The turns that were not played, since one had failed. */
  turnsLeft: number[];
  footprint?: Partial<Sizing>;
}

/** Small pods go first, and all pods are slow. */
const HARDEST_TURN = 1;

function sizeAndCostOf({
  simulation: { world, prepared },
}: SettledCluster): Pick<Sizing, "autoscaled" | "costPerHour"> {
  const marks = world.store.list<Node>("Node").map(({ metadata }) => metadata.annotations ?? {});
  const groups = offeredGroupsOf(prepared.scenario).filter(({ min, max }) => min < max);
  const sizes = groups.map(({ name }) => [name, countOf(marks, (own) => own[NODE_GROUP_ANNOTATION] === name)]);
  const cost = sumOf(marks, (own) => Number(own[NODE_COST_ANNOTATION] ?? 0));
  return {
    autoscaled: sizes.length > 0 ? Object.fromEntries(sizes) : undefined,
    costPerHour: cost > 0 ? Number(cost.toPrecision(12)) : undefined,
  };
}

/** A count works only if it does in every sample, so the first that fails ends them. */
async function sampleCount(judge: Judge, survive: Loss | undefined, count: number, effort: Effort): Promise<Outcome> {
  const firstTurn = effort === "one" ? HARDEST_TURN : 0;
  const { trial, ...first } = await judge(count, firstTurn, effort);
  const worth = trial ? samplesWorth(trial, survive) : 1;
  const turns = [...Array(worth).keys()].filter((turn) => turn !== firstTurn);
  if (first.limit || effort === "one") return { ...first, samples: 1, turnsLeft: turns };
  for (const turn of turns) {
    const { trial: _, limit, ...rest } = await judge(count, turn);
    if (limit) return { ...rest, limit: { ...limit, byChance: true }, samples: turn + 1, turnsLeft: [] };
  }
  return { samples: worth, turnsLeft: [], footprint: sizeAndCostOf(trial!.cluster) };
}

export const countPlayer = (judge: Judge, runs: CapacityRuns, effort: Effort) => (count: number) =>
  runs.apart(() => sampleCount(judge, runs.survive, count, effort));
