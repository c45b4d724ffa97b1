// Samples of a whole scenario, each with the choices that replay it.

import { LONGEST_START_DELAY_MS } from "../../controllers/settings.ts";
import { type Choice, type Timed, WITH_DELAYS } from "../../engine/choices/chooser.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { simulationsOf } from "../../simulation/shared-start.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { formatDuration } from "../../support/duration.ts";
import { ONE_OF_EACH, startSample, triesDelays } from "./sampler.ts";

/** A search covers the usual times, but for a range the samples may be all there is. */
const MOST_SAMPLES = { usually: 12 * ONE_OF_EACH, withRanges: 30 * ONE_OF_EACH };
/** Counted in the choices and pods of all samples, not in time, so that the same input gives the same answer. */
const MOST_WORK = 40_000;

const RANGES: Record<Exclude<Timed, "entry">, string> = {
  start: "start-up times",
  stop: "shutdown times",
  run: "running times",
  boot: "boot times",
};

const DELAYS: Partial<Record<Timed, string>> = {
  start: `each pod's start up to ${formatDuration(LONGEST_START_DELAY_MS)} beyond what its manifest implies`,
  stop: "each pod's stop up to its grace period",
};

export class ScenarioSamples {
  /** In words: the ranges that they have met, and the delays that they have tried. */
  readonly ranges = new Set<string>();
  readonly delays = new Set<string>();
  readonly #prepared: Prepared;
  #work = 0;

  constructor(prepared: Prepared) {
    this.#prepared = prepared;
  }

  /** Each is to be played before the next is asked for, which fills in its `choices`. */
  *[Symbol.iterator](): Generator<{ simulation: Simulation; choices: number[] }> {
    const { seed, windowOpensAtMs } = this.#prepared.scenario;
    const start = simulationsOf(this.#prepared);
    for (let turn = 0; this.#isWorthTrying(turn); turn++) {
      const choices = triesDelays(turn) ? [WITH_DELAYS] : [];
      const onChoice = (choice: Choice, option: number) => {
        choices.push(option);
        if (choice.timed) this.#note(choice, choice.timed);
      };
      const simulation = startSample(start, { seed, turn, delaysFromMs: windowOpensAtMs, onChoice });
      yield { simulation, choices };
      this.#work += choices.length + simulation.world.store.count("Pod");
    }
  }

  #isWorthTrying(turn: number): boolean {
    const most = this.ranges.size > 0 ? MOST_SAMPLES.withRanges : MOST_SAMPLES.usually;
    return turn < ONE_OF_EACH || (turn < most && this.#work < MOST_WORK);
  }

  #note({ kind, subject, count, label }: Choice, timed: Timed): void {
    if (kind === "delay") this.delays.add(DELAYS[timed]!);
    else this.ranges.add(`${timed === "entry" ? subject : RANGES[timed]} (${label(0)}..${label(count - 1)})`);
  }
}
