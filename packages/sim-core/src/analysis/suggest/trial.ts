// Plays the scenario with edits, within one budget: in samples, and in a short search.
import { type Budget, OutOfBudget, UNLIMITED } from "../../engine/budget.ts";
import { replayChooser } from "../../engine/choices/chooser.ts";
import type { Resolved, Scenario, ScenarioSource } from "../../scenario/scenario.ts";
import { InputState } from "../../simulation/judgement/input-state.ts";
import { type Extensions, prepare } from "../../simulation/prepare.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { simulationsOf } from "../../simulation/shared-start.ts";
import { Simulation } from "../../simulation/simulation.ts";
import type { JsonMap } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { playOut } from "../prove/play-out.ts";
import { prove } from "../prove/prove.ts";
import { parseReplayToken } from "../prove/replay-token.ts";
import { hasDelays } from "../sampling/counterexample.ts";
import { startSample } from "../sampling/sampler.ts";
import { ScenarioSamples } from "../sampling/scenario-samples.ts";
import { Lookahead, type Team } from "../team.ts";
import { outcomeOf, type Start, type SuggestRun, violationIn } from "./outcome.ts";

export interface TrialSearch {
  proved: boolean;
  /** The proof holds with slow pods too. */
  coversDelays?: boolean;
  counterexample?: { name: string; detail: string; start: SuggestRun["start"] };
}

/** Counted in work, not in time, so that the same input gives the same answer. */
const SEARCH_LIMITS = { objectsHashed: 300_000, steps: 50_000 };

const FORESEEN = 16;

const NO_INPUT = new InputState(() => undefined);

/** All that another thread needs to play a sample. */
export interface SampleSetup {
  scenario: Scenario;
  /** The scenario without edits, if what is stuck in its input is excused. */
  input: Scenario | undefined;
}

/** The samples of one candidate are forks of one loaded cluster. */
const startsOf = memoByIdentity(simulationsOf);

function startOf({ seed, windowOpensAtMs: delaysFromMs }: Scenario, turn: number): Start {
  return (edited) => startSample(startsOf(edited), { seed, turn, noiseSeed: seed + turn, delaysFromMs });
}

const samplePlayer = (prepared: Prepared) => async (turn: number) => {
  const { start: _, ...run } = await outcomeOf(prepared, startOf(prepared.scenario, turn));
  return run;
};

/** What another thread does for `suggest`. */
export async function sampleJob({ scenario, input }: SampleSetup, budget: Budget) {
  const prepared = await prepare(scenario, { budget });
  const unedited = input === scenario ? prepared : input && (await prepare(input, { budget }));
  return samplePlayer({ ...prepared, input: unedited?.input ?? NO_INPUT });
}

export class Trials {
  readonly #source: ScenarioSource;
  readonly #variant: string;
  readonly #extensions: Extensions;
  readonly #budget: Budget;
  readonly #setups = new WeakMap<Prepared, SampleSetup>();
  #steps = 0;
  readonly #team: Team | undefined;
  /** What every run is judged against. */
  #input: { scenario: Scenario; state: InputState } | undefined;
  readonly #hasInput: boolean;
  /** Candidates are compared over the same span, or one that ends sooner would look cheaper. */
  spanMs: number | undefined;

  constructor(source: ScenarioSource, variant: string, extensions: Extensions, team?: Team) {
    this.#team = team;
    this.#source = source;
    this.#variant = variant;
    this.#budget = extensions.budget ?? UNLIMITED;
    const used = () => {
      this.#steps++;
      return this.#budget.used();
    };
    this.#extensions = { ...extensions, budget: { ...this.#budget, used } };
    // Of a scenario that does nothing and expects nothing, the only question can be what is stuck in it already.
    const { applied, timeline, expect } = this.resolve().scenario;
    this.#hasInput = applied.length + timeline.length + expect.length > 0;
  }

  tell(progress: string): void {
    this.#team?.tell(progress);
  }

  resolve(extra: JsonMap = {}): Resolved {
    return this.#source.resolve(this.#variant, extra);
  }

  /**
   * What the file declares does not matter here: every expectation is to hold. The first call must be without edits.
   * All are judged against that input, or what a patch breaks in a dump would count as stuck already.
   */
  async prepare(extra: JsonMap = {}, adjust = (scenario: Scenario) => scenario): Promise<Prepared> {
    const { scenario } = this.resolve(extra);
    const untilMs = scenario.untilMs ?? this.spanMs;
    const strict = adjust({ ...scenario, untilMs, violates: [], sometimesViolates: [], base: undefined });
    const prepared = await prepare(strict, this.#extensions);
    this.#input ??= { scenario: strict, state: this.#hasInput ? prepared.input : NO_INPUT };
    const judged = { ...prepared, input: this.#input.state };
    this.#setups.set(judged, { scenario: strict, input: this.#hasInput ? this.#input.scenario : undefined });
    return judged;
  }

  /** A run for each of the sampler's turns, each with a seed of its own. */
  async *sample(prepared: Prepared, from: number, to: number): AsyncGenerator<SuggestRun> {
    const lookahead = new Lookahead(this.#team, "sample", this.#setups.get(prepared)!, samplePlayer(prepared));
    for (let turn = from; turn < to; turn++) {
      // Most changes that fail do so in their first sample, which is then all that is needed.
      const upcoming = Array.from(
        { length: turn === 0 ? 0 : Math.min(to - turn - 1, FORESEEN) },
        (_, at) => turn + 1 + at,
      );
      yield { ...(await lookahead.resultOf(turn, upcoming)), start: startOf(prepared.scenario, turn) };
    }
  }

  /** `sample` first tries all the samples of a proof, which are many more than the seeds. */
  async search(prepared: Prepared, sample: boolean): Promise<TrialSearch> {
    for (const { simulation, choices } of sample ? new ScenarioSamples(prepared) : []) {
      const violation = violationIn((await playOut(simulation)).result({ events: false }).expectations);
      if (violation) return refutedBy(violation, choices);
    }
    const size = prepared.given.length + 20;
    const lastStep = this.#steps + SEARCH_LIMITS.steps;
    const shouldStop = (explored: number) => explored * size > SEARCH_LIMITS.objectsHashed || this.#steps > lastStep;
    const { ok, complete, expectations } = await prove(prepared, { shouldStop, explain: false, sample: false });
    const refuted = expectations.find(({ replay }) => replay !== undefined);
    if (!refuted && !complete && this.#budget.used() >= 1) throw new OutOfBudget();
    if (!refuted)
      return { proved: ok, coversDelays: expectations.every(({ timings = "stated" }) => timings !== "stated") };
    return refutedBy(refuted, parseReplayToken(refuted.replay!));
  }
}

function refutedBy({ name, detail }: { name: string; detail: string }, choices: readonly number[]): TrialSearch {
  const start = (edited: Prepared) => new Simulation(edited, replayChooser(choices, edited.scenario.seed));
  const how = hasDelays(choices) ? "in a run with slow pods" : "by bad luck";
  return { proved: false, counterexample: { name, detail: `${name}, ${how}: ${detail}`, start } };
}
