// The counts that one search has tried, and the answer that they add up to.

import type { Node } from "../../api/shapes/node.ts";
import { NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import { canAddNodes, offeredGroupsOf } from "../../provisioning/provisioners.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { activityIn } from "../../simulation/judgement/activity.ts";
import { type Doubts, doubtsOf, joinDoubts, notAssumed } from "../../simulation/judgement/doubts.ts";
import { noticesAgainst } from "../../simulation/judgement/impact.ts";
import type { Extensions } from "../../simulation/prepare.ts";
import { countOf, sumOf } from "../../support/collections.ts";
import { once } from "../../support/memo.ts";
import { counted } from "../../support/phrases.ts";
import type { SettledCluster } from "../drill/settled-cluster.ts";
import { Lookahead, type Team } from "../team.ts";
import type { Pool } from "./pool.ts";
import type { Limit, Loss, NodeShape, Sizing } from "./result.ts";
import { firstThatWorks } from "./search.ts";
import { type CapacityTrial, playTrial, samplesWorth } from "./trial.ts";

type Uncertainty = Pick<CapacityRuns, "doubts" | "anyRanAway">;

/** What all the runs behind one answer share. */
export class CapacityRuns {
  doubts: Doubts = joinDoubts([]);
  readonly survive: Loss | undefined;
  /** A loop stopped the clock in one of them, so what that run would have shown is not known. */
  anyRanAway = false;
  readonly team: Team | undefined;
  readonly #extensions: Extensions | undefined;

  #runs = 0;

  constructor(survive: Loss | undefined, extensions?: Extensions, team?: Team) {
    this.team = team;
    this.survive = survive;
    this.#extensions = extensions;
  }

  async play(scenario: Scenario, turn = 0): Promise<CapacityTrial> {
    return this.noted(await playTrial(scenario, this.#extensions, turn));
  }

  /** What the work's runs leave in doubt is given with its result, and counts only once that is passed to `add`. */
  async apart<Result>(work: () => Promise<Result>): Promise<Result & Uncertainty> {
    const { doubts, anyRanAway } = this;
    [this.doubts, this.anyRanAway] = [joinDoubts([]), false];
    try {
      return { ...(await work()), doubts: this.doubts, anyRanAway: this.anyRanAway };
    } finally {
      [this.doubts, this.anyRanAway] = [doubts, anyRanAway];
    }
  }

  add({ doubts, anyRanAway }: Uncertainty): void {
    this.doubts = joinDoubts([this.doubts, doubts]);
    this.anyRanAway ||= anyRanAway;
  }

  noted(candidate: CapacityTrial): CapacityTrial {
    const { simulation } = candidate.cluster;
    const { existing, scenario } = simulation.prepared;
    // Warnings are about the input, and only the first run is of the input as it stands.
    const notices = simulation.notices().filter(({ kind }) => kind !== "warning" || this.#runs === 0);
    const activity = once(() => activityIn(simulation.world, existing, canAddNodes(scenario)));
    const against = noticesAgainst("held", { check: "stuck" }, notAssumed(notices, scenario.assume), activity);
    this.doubts = joinDoubts([this.doubts, doubtsOf(notices, scenario.assume, new Map([["answer", against]]))]);
    this.anyRanAway ||= candidate.cluster.simulation.ranAway;
    this.#runs++;
    return candidate;
  }
}

/** Of one sample. */
export interface CountResult {
  /** Absent when the scenario cannot be played at that count. */
  trial?: CapacityTrial;
  limit?: Limit;
  isHopeless?: boolean;
}

/** All that another thread needs to judge a count. */
export type CountSetup = { scenario: Scenario; survive: Loss | undefined } & (
  | { replicasOf: string }
  | { pool: Pool; shape: NodeShape | undefined }
);

export type Judge = (count: number, turn: number) => Promise<CountResult>;

export interface Outcome extends Omit<CountResult, "trial"> {
  samples: number;
  worth: number;
  footprint?: Partial<Sizing>;
}

/** Pods played in all, after which a search stops trying every count. */
const WORK_IN_TURN = 100_000;
const FEWEST_IN_TURN = 16;
/** Above so many pods a run takes seconds, and strides begin at once. */
const LARGE = { pods: 3000, mostInTurn: 2, pace: 4 };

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
async function sampleCount(judge: Judge, survive: Loss | undefined, count: number): Promise<Outcome> {
  const { trial, ...first } = await judge(count, 0);
  const worth = trial ? samplesWorth(trial, survive) : 1;
  if (first.limit) return { ...first, samples: 1, worth };
  for (let turn = 1; turn < worth; turn++) {
    const { limit, isHopeless } = await judge(count, turn);
    if (limit) return { limit: { ...limit, byChance: true }, isHopeless, samples: turn + 1, worth };
  }
  return { samples: worth, worth, footprint: sizeAndCostOf(trial!.cluster) };
}

export const countPlayer = (judge: Judge, runs: CapacityRuns) => (count: number) =>
  runs.apart(() => sampleCount(judge, runs.survive, count));

export class CountSearch {
  readonly #judge: Judge;
  readonly #runs: CapacityRuns;
  readonly #lookahead: Lookahead<Outcome & Uncertainty>;
  readonly #outcomes = new Map<number, Outcome>();

  constructor(judge: Judge, runs: CapacityRuns, setup: CountSetup) {
    this.#judge = judge;
    this.#runs = runs;
    this.#lookahead = new Lookahead(runs.team, "count", setup, countPlayer(judge, runs));
  }

  async probe(count: number, upcoming: readonly number[] = []) {
    if (!this.#outcomes.has(count)) {
      this.#runs.team?.tell(`trying ${count}, after ${counted(this.#outcomes.size, "other count")}`);
      const outcome = await this.#lookahead.resultOf(
        count,
        upcoming.filter((next) => !this.#outcomes.has(next)),
      );
      this.#runs.add(outcome);
      this.#outcomes.set(count, outcome);
    }
    const { limit, isHopeless } = this.#outcomes.get(count)!;
    return !limit ? "works" : isHopeless ? "hopeless" : "fails";
  }

  /** Only the limit that is told is sampled on, to say whether it always holds. */
  async #limitAt(count: number): Promise<Limit | undefined> {
    const outcome = this.#outcomes.get(count);
    while (outcome?.limit && !outcome.limit.byChance && outcome.samples < outcome.worth) {
      const { limit } = await this.#judge(count, outcome.samples++);
      if (!limit) outcome.limit = { ...outcome.limit, byChance: true };
    }
    return outcome?.limit;
  }

  /** `from` is the best count to try, and is one that fails unless it is 0. `worse` is the way to `to`. */
  async search(from: number, to: number, podsPerRun: number, worse: 1 | -1): Promise<Sizing> {
    const mostInTurn = Math.max(FEWEST_IN_TURN, WORK_IN_TURN / (1 + podsPerRun));
    const span = { from, to, ...(podsPerRun > LARGE.pods ? LARGE : { mostInTurn }) };
    const { count, exhaustive } = await firstThatWorks(span, (next, upcoming) => this.probe(next, upcoming));
    const outcomes = [...this.#outcomes].sort(([a], [b]) => a - b);
    const worstTried = outcomes.at(worse < 0 ? 0 : -1)![0];
    const telling = count === null ? worstTried : count - worse;
    const limit = await this.#limitAt(telling);
    return {
      answer: count,
      limitedBy: limit?.reason ?? null,
      limit: limit && { count: telling, ...limit },
      exhaustive,
      tried: outcomes.map(([tried, own]) => ({
        count: tried,
        works: !own.limit,
        samples: own.samples,
        limitedBy: own.limit?.reason,
      })),
      ...(count !== null && this.#outcomes.get(count)!.footprint),
    };
  }
}
