// The counts that one search has tried, and the answer that they add up to.
import type { Scenario } from "../../scenario/scenario.ts";
import { counted } from "../../support/phrases.ts";
import { Lookahead } from "../team.ts";
import type { Judge, Outcome } from "./count-samples.ts";
import { countPlayer } from "./count-samples.ts";
import type { Pool } from "./pool.ts";
import type { Limit, Loss, NodeShape, Sizing } from "./result.ts";
import type { CapacityRuns, Uncertainty } from "./runs.ts";
import type { Span } from "./search.ts";
import { firstThatWorks } from "./search.ts";
import type { Effort } from "./trial.ts";

/** All that another thread needs to judge a count. */
export type CountSetup = { scenario: Scenario; survive: Loss | undefined } & (
  | { replicasOf: string }
  | { pool: Pool; shape: NodeShape | undefined }
);

/** Pods played in all, after which a search stops trying every count. */
const WORK_IN_TURN = 100_000;
const FEWEST_IN_TURN = 16;
/** Above so many pods a run takes seconds, and strides begin at once. */
const LARGE = { pods: 3000, mostInTurn: 2, pace: 4 };

export class CountSearch {
  readonly #judge: Judge;
  readonly #runs: CapacityRuns;
  readonly #lookaheads: Record<Effort, Lookahead<Outcome & Uncertainty>>;
  /** Of the counts that fail, and those that work in every sample. */
  readonly #outcomes = new Map<number, Outcome>();
  #played = 0;

  constructor(judge: Judge, runs: CapacityRuns, setup: CountSetup) {
    const lookahead = (effort: Effort) =>
      new Lookahead(runs.team, "count", { ...setup, effort }, countPlayer(judge, runs, effort));
    this.#judge = judge;
    this.#runs = runs;
    this.#lookaheads = { all: lookahead("all"), one: lookahead("one") };
  }

  async #outcomeOf(count: number, upcoming: readonly number[], effort: Effort): Promise<Outcome> {
    this.#runs.team?.tell(`trying ${count}, after ${counted(this.#played++, "other count")}`);
    const open = upcoming.filter((next) => !this.#outcomes.has(next));
    const outcome = await this.#lookaheads[effort].resultOf(count, open);
    this.#runs.add(outcome);
    if (outcome.limit || effort === "all") this.#outcomes.set(count, outcome);
    return outcome;
  }

  async probe(count: number, upcoming: readonly number[] = [], effort: Effort = "all") {
    const { limit, isHopeless } = this.#outcomes.get(count) ?? (await this.#outcomeOf(count, upcoming, effort));
    return !limit ? "works" : isHopeless ? "hopeless" : "fails";
  }

  /** Only the limit that is told is sampled on, to say whether it always holds. */
  async #limitAt(count: number): Promise<Limit | undefined> {
    const outcome = this.#outcomes.get(count);
    while (outcome?.limit && !outcome.limit.byChance && outcome.turnsLeft.length > 0) {
      const { limit } = await this.#judge(count, outcome.turnsLeft.shift()!);
      outcome.samples++;
      if (!limit) outcome.limit = { ...outcome.limit, byChance: true };
    }
    return outcome?.limit;
  }

  #firstThatWorks(span: Span, effort: Effort) {
    const shortBy = (count: number) => this.#outcomes.get(count)?.shortBy;
    return firstThatWorks({ ...span, shortBy }, (next, upcoming) => this.probe(next, upcoming, effort));
  }

  /** Most counts that strides try are only on the way. So one sample finds the place, and all of them go on from there. */
  async #firstInLargeCluster(from: number, to: number) {
    const likely = await this.#firstThatWorks({ ...LARGE, from, to }, "one");
    if (likely.count === null) return likely;
    const { count, exhaustive } = await this.#firstThatWorks({ ...LARGE, from: likely.count, to }, "all");
    return { count, exhaustive: exhaustive && likely.exhaustive };
  }

  /** `from` is the best count to try, and is one that fails unless it is 0. `worse` is the way to `to`. */
  async search(from: number, to: number, podsPerRun: number, worse: 1 | -1): Promise<Sizing> {
    const mostInTurn = Math.max(FEWEST_IN_TURN, WORK_IN_TURN / (1 + podsPerRun));
    const { count, exhaustive } = await (podsPerRun > LARGE.pods
      ? this.#firstInLargeCluster(from, to)
      : this.#firstThatWorks({ from, to, mostInTurn }, "all"));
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
