// Runs of one scenario are alike for as long as their choices are. Each run marks a little more of a tree of
// choices, and a later one that comes the same way starts from a copy that an earlier one left there.
import type { Choice, Chooser } from "../engine/chooser.ts";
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

/** Past a wider choice, two runs hardly ever meet. */
const MOST_OPTIONS = 24;
const JUNCTIONS_MARKED_PER_RUN = 12;
/** A copy costs about as much as a few steps do. */
const FEWEST_STEPS_SAVED = 4;
const MOST_OBJECTS_IN_CAMPS = 200_000;

/** A choice's labels read the world, which moves on. */
function kept({ kind, subject, count, label }: Choice): Choice {
  const labels: string[] = [];
  for (let option = 0; option < count; option++) labels.push(label(option));
  return { kind, subject, count, label: (option) => labels[option]! };
}

/** Leads a run along the options that its chooser has taken already, and marks the first junctions beyond. */
class Guide implements Chooser {
  steps: number;
  choicesMade: number;
  readonly #chooser: Chooser;
  readonly #options: readonly number[];
  #end: Junction["onward"];
  #endOption: number;
  #toMark = JUNCTIONS_MARKED_PER_RUN;

  constructor(chooser: Chooser, options: readonly number[], end: Junction["onward"], camp: Camp | undefined) {
    this.steps = camp?.steps ?? 0;
    this.choicesMade = camp?.choicesMade ?? 0;
    this.#chooser = chooser;
    this.#options = options;
    this.#end = end;
    this.#endOption = options.at(-1) ?? 0;
  }

  /** A run that has used it is like no other. */
  get noiseSeed(): number {
    this.#toMark = 0;
    return this.#chooser.noiseSeed;
  }

  choose(choice: Choice): number {
    if (this.choicesMade++ < this.#options.length) return this.#options[this.choicesMade - 1]!;
    const option = this.#chooser.choose(choice);
    if (choice.count > MOST_OPTIONS) this.#toMark = 0;
    if (this.#toMark > 0) {
      const junction = { choice: kept(choice), steps: this.steps, onward: [], camp: undefined };
      this.#end[this.#endOption] = junction;
      this.#end = junction.onward;
      this.#endOption = option;
      this.#toMark--;
    }
    return option;
  }
}

/** As `new Simulation(prepared, chooser).run()`, for components that have no effect outside the world. */
export function runsOf(prepared: Prepared): (chooser: Chooser) => Simulation {
  const start = simulationsOf(prepared);
  const root: Junction["onward"] = [];
  let objectsInCamps = 0;

  return (chooser) => {
    const options: number[] = [];
    let end = root;
    let camp: Camp | undefined;
    let last: Junction | undefined;
    for (let junction = root[0]; junction; junction = end[options[options.length - 1]!]) {
      camp = junction.camp ?? camp;
      last = junction;
      end = junction.onward;
      options.push(chooser.choose(junction.choice));
    }

    const guide = new Guide(chooser, options, end, camp);
    const simulation = camp?.simulation.fork(guide) ?? start(guide);
    const isWorthIt = (junction: Junction) => junction.steps - (camp?.steps ?? 0) >= FEWEST_STEPS_SAVED;
    const site = last && isWorthIt(last) && objectsInCamps < MOST_OBJECTS_IN_CAMPS ? last : undefined;
    do {
      if (guide.steps !== site?.steps) continue;
      site.camp = { simulation: simulation.fork(NO_CHANCE), steps: guide.steps, choicesMade: guide.choicesMade };
      objectsInCamps += simulation.world.store.count("Pod") + simulation.world.store.count("Node");
    } while (simulation.step() && ++guide.steps);
    simulation.run();
    simulation.world.chooser = chooser;
    return simulation;
  };
}
