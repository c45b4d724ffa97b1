// Runs of one scenario are alike for as long as their choices are. Each run marks a little more of a tree of
// choices, and a later one that comes the same way starts from a copy that an earlier one left there.
import type { Choice, Chooser } from "../engine/choices/chooser.ts";
import type { World } from "../engine/world.ts";
import { sumOf } from "../support/collections.ts";
import { NO_CHANCE, simulationsOf } from "./opening.ts";
import type { Prepared } from "./prepare.ts";
import type { Simulation } from "./simulation.ts";

/** A choice that every run faces which has chosen alike so far. */
interface Junction {
  choice: Choice;
  /** How many steps those runs have finished by then. */
  steps: number;
  /** By option. */
  onward: (Junction | undefined)[];
  /** A run as it was after those steps. */
  camp: Camp | undefined;
}

interface Camp {
  simulation: Simulation;
  steps: number;
  choicesMade: number;
}

/** Where the known tree ends for a run: the junction that it meets next belongs at `onward[option]`. */
interface Frontier {
  onward: Junction["onward"];
  option: number;
}

/** What a run has chosen on its way to the frontier. */
interface Way extends Frontier {
  options: number[];
  lastJunction: Junction | undefined;
  lastCamp: Camp | undefined;
}

/** Past a wider choice, two runs hardly ever meet. */
const MOST_OPTIONS = 24;
const JUNCTIONS_MARKED_PER_RUN = 12;
/** A copy costs about as much as a few steps do. */
const FEWEST_STEPS_SAVED = 4;
/** These two bound the memory. */
const MOST_MARKING_RUNS = 5000;
const MOST_WEIGHT_OF_CAMPS = 150_000;
/** In objects and events. */
const WEIGHT_OF_A_WORLD = 100;

/** A choice's labels read the world, which moves on. */
function kept({ kind, subject, count, label }: Choice): Choice {
  const labels: string[] = [];
  for (let option = 0; option < count; option++) labels.push(label(option));
  return { kind, subject, count, label: (option) => labels[option]! };
}

function walk(root: Junction["onward"], chooser: Chooser): Way {
  const way: Way = { onward: root, option: 0, options: [], lastJunction: undefined, lastCamp: undefined };
  for (let junction = root[0]; junction; junction = way.onward[way.option]) {
    way.lastJunction = junction;
    way.lastCamp = junction.camp ?? way.lastCamp;
    way.onward = junction.onward;
    way.option = chooser.choose(junction.choice);
    way.options.push(way.option);
  }
  return way;
}

/** Leads a run from its camp along the options that its chooser has taken already, and marks the junctions beyond. */
class Guide implements Chooser {
  steps: number;
  choicesMade: number;
  readonly #chooser: Chooser;
  readonly #options: readonly number[];
  #frontier: Frontier;
  #toMark: number;

  constructor(chooser: Chooser, way: Way, toMark: number) {
    this.steps = way.lastCamp?.steps ?? 0;
    this.choicesMade = way.lastCamp?.choicesMade ?? 0;
    this.#chooser = chooser;
    this.#options = way.options;
    this.#frontier = { onward: way.onward, option: way.option };
    this.#toMark = toMark;
  }

  /** A run that has read it is like no other, and so marks nothing more. */
  get noiseSeed(): number {
    this.#toMark = 0;
    return this.#chooser.noiseSeed;
  }

  choose(choice: Choice): number {
    const position = this.choicesMade++;
    if (position < this.#options.length) return this.#options[position]!;
    const option = this.#chooser.choose(choice);
    if (choice.count > MOST_OPTIONS) this.#toMark = 0;
    if (this.#toMark > 0) {
      const junction: Junction = { choice: kept(choice), steps: this.steps, onward: [], camp: undefined };
      this.#frontier.onward[this.#frontier.option] = junction;
      this.#frontier = { onward: junction.onward, option };
      this.#toMark--;
    }
    return option;
  }
}

const campOf = (simulation: Simulation, { steps, choicesMade }: Guide): Camp => ({
  simulation: simulation.fork(NO_CHANCE),
  steps,
  choicesMade,
});

/** A fork shares its origin's log, so a camp keeps alive all the events of the run that left it. */
const weightOf = ({ store, log }: World) =>
  WEIGHT_OF_A_WORLD + log.length + sumOf(store.kinds(), (kind) => store.count(kind));

/** As `new Simulation(prepared, chooser).run()`, for components that have no effect outside the world. */
export function runsOf(prepared: Prepared): (chooser: Chooser) => Simulation {
  const start = simulationsOf(prepared);
  const root: Junction["onward"] = [];
  let runs = 0;
  let weightOfCamps = 0;

  return (chooser) => {
    const way = walk(root, chooser);
    const guide = new Guide(chooser, way, ++runs <= MOST_MARKING_RUNS ? JUNCTIONS_MARKED_PER_RUN : 0);
    const simulation = way.lastCamp?.simulation.fork(guide) ?? start(guide);
    const stepsSaved = (way.lastJunction?.steps ?? 0) - guide.steps;
    const hasRoom = weightOfCamps < MOST_WEIGHT_OF_CAMPS;
    const site = stepsSaved >= FEWEST_STEPS_SAVED && hasRoom ? way.lastJunction : undefined;
    while (simulation.step()) if (++guide.steps === site?.steps) site.camp = campOf(simulation, guide);
    simulation.run().world.chooser = chooser;
    if (site) weightOfCamps += weightOf(simulation.world);
    return simulation;
  };
}
