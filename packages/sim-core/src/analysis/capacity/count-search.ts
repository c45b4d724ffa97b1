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
import type { SettledCluster } from "../drill/settled-cluster.ts";
import type { Limit, Loss, Sizing } from "./result.ts";
import { firstThatWorks } from "./search.ts";
import { type CapacityTrial, playTrial } from "./trial.ts";

/** What all the runs behind one answer share. */
export class CapacityRuns {
  doubts: Doubts = joinDoubts([]);
  readonly survive: Loss | undefined;
  /** A loop stopped the clock in one of them, so what that run would have shown is not known. */
  anyRanAway = false;
  readonly #extensions: Extensions | undefined;

  #runs = 0;

  constructor(survive: Loss | undefined, extensions?: Extensions) {
    this.survive = survive;
    this.#extensions = extensions;
  }

  async play(scenario: Scenario): Promise<CapacityTrial> {
    return this.noted(await playTrial(scenario, this.#extensions));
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

export type CountResult = { limit: Limit; isHopeless?: boolean } | { limit?: undefined; cluster: SettledCluster };

/** Pods played in all, after which a search stops trying every count. */
const WORK_IN_TURN = 100_000;
const FEWEST_IN_TURN = 16;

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

export class CountSearch {
  readonly #judge: (count: number) => Promise<CountResult>;
  readonly #outcomes = new Map<number, { limit?: Limit; isHopeless?: boolean; footprint?: Partial<Sizing> }>();

  constructor(judge: (count: number) => Promise<CountResult>) {
    this.#judge = judge;
  }

  async probe(count: number) {
    if (!this.#outcomes.has(count)) {
      const verdict = await this.#judge(count);
      this.#outcomes.set(count, verdict.limit ? verdict : { footprint: sizeAndCostOf(verdict.cluster) });
    }
    const { limit, isHopeless } = this.#outcomes.get(count)!;
    return !limit ? "works" : isHopeless ? "hopeless" : "fails";
  }

  /** `from` is the best count to try, and is one that fails unless it is 0. `worse` is the way to `to`. */
  async search(from: number, to: number, podsPerRun: number, worse: 1 | -1): Promise<Sizing> {
    const mostInTurn = Math.max(FEWEST_IN_TURN, WORK_IN_TURN / (1 + podsPerRun));
    const { count, exhaustive } = await firstThatWorks({ from, to, mostInTurn }, (next) => this.probe(next));
    const outcomes = [...this.#outcomes].sort(([a], [b]) => a - b);
    const worstTried = outcomes.at(worse < 0 ? 0 : -1)![0];
    const telling = count === null ? worstTried : count - worse;
    const limit = this.#outcomes.get(telling)?.limit;
    return {
      answer: count,
      limitedBy: limit?.reason ?? null,
      limit: limit && { count: telling, ...limit },
      exhaustive,
      tried: outcomes.map(([tried, own]) => ({ count: tried, works: !own.limit, limitedBy: own.limit?.reason })),
      ...(count !== null && this.#outcomes.get(count)!.footprint),
    };
  }
}
