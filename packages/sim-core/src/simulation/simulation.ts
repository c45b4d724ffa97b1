// One run of a scenario: a world, a time limit and the budgets that make every run end.

import type { Chooser } from "../engine/choices/chooser.ts";
import { type Notice, noticesOf } from "../engine/notices.ts";
import { Fingerprinter } from "../engine/state/fingerprint.ts";
import { World } from "../engine/world.ts";
import { noticesOnUnfinishedReleases } from "../scenario/timeline/release.ts";
import { InputError } from "../support/input-error.ts";
import { type Ending, endingOf, runawayEnding } from "./ending/ending.ts";
import { isCheckDue, isRunaway } from "./ending/runaway.ts";
import { judgementsOf } from "./judgement/judgements.ts";
import type { ExpectationJudgement } from "./judgement/run.ts";
import type { Prepared } from "./prepared.ts";
import { type ResultOptions, type RunResult, resultOf } from "./result/result.ts";
import { limitMsOf } from "./run-limit.ts";

const MOST_EVENTS = 5_000_000;

export class Simulation {
  readonly prepared: Prepared;
  readonly world: World;
  #steps = 0;
  #stepsThisInstant = 0;
  #ranAway = false;
  #ending: Ending | undefined;

  constructor(prepared: Prepared, chooser: Chooser, origin?: Simulation) {
    this.prepared = prepared;
    this.world = origin?.world.fork(chooser) ?? new World(prepared.wiring, chooser);
    if (origin) {
      this.#steps = origin.#steps;
      this.#stepsThisInstant = origin.#stepsThisInstant;
      this.#ranAway = origin.#ranAway;
    } else this.world.load(prepared.existing);
  }

  /** An independent copy that makes its own choices from here on. */
  fork(chooser: Chooser): Simulation {
    return new Simulation(this.prepared, chooser, this);
  }

  /** Equal for two simulations of one scenario that have the same futures, up to the names of generated pods. */
  fingerprint(): string {
    return new Fingerprinter().of(this.world);
  }

  get limitMs(): number {
    return limitMsOf(this.prepared.scenario);
  }

  /** A loop that takes no time has stopped the clock for good. */
  get ranAway(): boolean {
    return this.#ranAway;
  }

  /** Moves the clock on until there is a step to take. False when there is none by that time. */
  reachWork(limitMs = this.limitMs): boolean {
    const { world } = this;
    while (world.ready.length === 0 && !this.#ranAway) {
      const nextMs = world.timers.next()?.atMs;
      if (nextMs === undefined || nextMs > limitMs) return false;
      this.#advanceTo(nextMs);
    }
    return !this.#ranAway;
  }

  /** Takes one step. False when the run is over. */
  step(limitMs = this.limitMs): boolean {
    if (!this.reachWork(limitMs)) return false;
    const { world } = this;
    this.#ending = undefined;
    world.step();
    this.#steps++;
    const objects = this.prepared.existing.length;
    if (isCheckDue(++this.#stepsThisInstant, objects) || isCheckDue(this.#steps, objects)) {
      this.#ranAway = world.withoutFootprint(() =>
        isRunaway(world, this.#stepsThisInstant, this.prepared.given.length),
      );
    }
    if (world.log.length > MOST_EVENTS) {
      throw new InputError({
        message: `this run has more than ${MOST_EVENTS.toLocaleString("en")} events, which is the limit`,
        mend: "Give the scenario a shorter `until`, or fewer pods.",
      });
    }
    return true;
  }

  /** Does everything up to and at that time, and leaves the clock there. */
  runUntil(atMs: number): this {
    while (this.step(atMs));
    if (!this.#ranAway && atMs > this.world.nowMs) this.#advanceTo(atMs);
    return this;
  }

  /** To the scenario's `until`; without one, for as long as anything is left to do, within `limitMs`. */
  run(): this {
    while (this.step());
    const isCutOff = this.prepared.scenario.untilMs !== undefined || this.world.timers.next() !== undefined;
    return isCutOff ? this.runUntil(this.limitMs) : this;
  }

  /** How the run ends if it stops here. */
  ending(): Ending {
    this.#ending ??= this.#ranAway ? runawayEnding(this.world) : endingOf(this.world);
    return this.#ending;
  }

  /** An id may come several times, once for each workload that it concerns. */
  notices(): Notice[] {
    return [...this.prepared.scenario.notices, ...noticesOf(this.world), ...noticesOnUnfinishedReleases(this.world)];
  }

  /** One for each of the scenario's expectations, in their order, and then `nothing-newly-stuck`. */
  judgements(): ExpectationJudgement[] {
    return judgementsOf(this);
  }

  result(options: ResultOptions = {}): RunResult {
    return resultOf(this, options);
  }

  #advanceTo(atMs: number): void {
    this.#stepsThisInstant = 0;
    this.#ending = undefined;
    this.world.advanceTo(atMs);
  }
}
