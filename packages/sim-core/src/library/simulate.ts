// A run that the caller moves.
import * as z from "zod";
import { asRunEvents } from "../analysis/explain/replayable-run.ts";
import { durationField } from "../api/field-schemas.ts";
import { type Chooser, seededChooser } from "../engine/choices/chooser.ts";
import type { Locate } from "../scenario/scenario.ts";
import { prepare } from "../simulation/prepare.ts";
import type { RunEvent, RunResult } from "../simulation/result/result.ts";
import { locateWaits } from "../simulation/result/waits.ts";
import { Simulation as Engine } from "../simulation/simulation.ts";
import { chooserFor, inContext, type PlayOptions, playFields, withWarnings } from "./call-context.ts";
import { type Cluster, clusterOf } from "./cluster.ts";
import type { Duration } from "./definition.ts";
import { checked, seedField } from "./options.ts";
import { plain, presentable } from "./present.ts";
import type { Scenario } from "./scenario.ts";

/** A run in progress. It shows the cluster as it is now. */
export interface Simulation extends Cluster {
  /** Does one reconcile, scheduling cycle or timeline action, moving the clock if need be. False when the run is over. */
  step(): boolean;
  /** Does all that happens up to and at that time, or until the scenario's end if that is sooner. */
  runUntil(time: Duration): Simulation;
  /** Does all that is left. */
  run(): Simulation;
  /** An independent copy. It has the same future as this one, unless it gets a seed of its own. */
  fork(options?: { seed?: number }): Simulation;
  /** Kubernetes' events so far. */
  events(): RunEvent[];
  /** The result if the run were cut off here. */
  result(options?: { events?: boolean }): RunResult;
}

/** Choices are drawn once and kept, so that forks, which meet the same ones, get the same answers. */
class RecordedChoices implements Chooser {
  readonly noiseSeed: number;
  readonly triesDelays: boolean | undefined;
  readonly #source: Chooser;
  readonly #drawn: number[];
  #position: number;

  constructor(source: Chooser, drawn: number[] = [], position = 0) {
    this.noiseSeed = source.noiseSeed;
    this.triesDelays = source.triesDelays;
    this.#source = source;
    this.#drawn = drawn;
    this.#position = position;
  }

  choose: Chooser["choose"] = (choice) => {
    if (this.#position === this.#drawn.length) this.#drawn.push(this.#source.choose(choice));
    return this.#drawn[this.#position++]!;
  };

  fork(): RecordedChoices {
    return new RecordedChoices(this.#source, this.#drawn, this.#position);
  }
}

function simulationOf(engine: Engine, tape: RecordedChoices, locate: Locate): Simulation {
  function locating<Result>(act: () => Result): Result {
    try {
      return act();
    } catch (error) {
      throw presentable(error, locate);
    }
  }

  const controls: Omit<Simulation, keyof Cluster> = {
    step() {
      const hasStepped = locating(() => engine.step());
      if (!hasStepped) simulation.run();
      return hasStepped;
    },
    runUntil(time) {
      const { time: atMs } = checked({ time }, { time: durationField });
      locating(() => engine.runUntil(Math.min(atMs, engine.limitMs)));
      return simulation;
    },
    run() {
      locating(() => engine.run());
      return simulation;
    },
    fork(options = {}) {
      const { seed } = checked(options, { seed: seedField });
      const own = seed === undefined ? tape.fork() : new RecordedChoices(seededChooser(seed));
      return simulationOf(engine.fork(own), own, locate);
    },
    events: () => engine.world.log.all().flatMap((event) => asRunEvents([event])),
    result(options = {}) {
      const result = locating(() => engine.result(checked(options, { events: z.boolean().optional() })));
      return plain({ ...result, waits: locateWaits(result.waits, locate) });
    },
  };
  const simulation: Simulation = Object.freeze(Object.assign(clusterOf(engine.world), controls));
  return simulation;
}

/** Starts a run, and stops at time 0 before its first step. */
export async function simulate(scenario: Scenario, options: PlayOptions = {}): Promise<Simulation> {
  checked(options, playFields);
  return inContext(scenario, options, async (context) => {
    const tape = new RecordedChoices(chooserFor(context, options));
    const prepared = await prepare(withWarnings(context.scenario), context.extensions);
    return simulationOf(new Engine(prepared, tape), tape, context.locate);
  });
}
