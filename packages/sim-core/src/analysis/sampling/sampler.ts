// The runs that every analysis tries where chance could matter: seeded ones, and ones that go badly on purpose.
import alea from "seedrandom/lib/alea.js";
import { type Choice, type Chooser, seededChooser } from "../../engine/choices/chooser.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { countOf } from "../../support/collections.ts";
import {
  bySeed,
  fewestChoicesLast,
  lateStops,
  newestTaskFirst,
  oneSlowStart,
  scatteredTimes,
  shiftedEntries,
  slowStarts,
  smallPodsFirst,
  type Tactic,
  tasksRanked,
  workloadsShuffled,
} from "./tactics.ts";

export interface Sample {
  seed: number;
  /** Turn 0 is the run that the seed itself gives. */
  turn: number;
  /** Default `seed`. */
  noiseSeed?: number;
  /** Until then pods take their usual times, so that a scenario's setting up is over when its timeline begins. */
  delaysFromMs?: number;
  /** Told of each choice, with the option taken. */
  onChoice?(choice: Choice, option: number): void;
}

/** Gone through again and again. What finds most comes first, since a large cluster can afford only a few. */
const TURNS: readonly { order: Tactic; times: Tactic }[] = [
  { order: bySeed, times: bySeed },
  { order: smallPodsFirst, times: slowStarts },
  { order: fewestChoicesLast, times: bySeed },
  { order: smallPodsFirst, times: bySeed },
  { order: workloadsShuffled, times: lateStops },
  { order: newestTaskFirst, times: oneSlowStart },
  { order: bySeed, times: scatteredTimes },
  { order: workloadsShuffled, times: bySeed },
  { order: tasksRanked, times: oneSlowStart },
  { order: newestTaskFirst, times: bySeed },
];

/** After so many turns each tactic has had one. */
export const ONE_OF_EACH = TURNS.length;

/** Whether pods for which no time is set may take longer than usual in that turn. */
export const triesDelays = (turn: number): boolean => TURNS[turn % TURNS.length]!.times !== bySeed;

function pickerFor({ seed, turn }: Sample, part: "order" | "times") {
  const tactic = TURNS[turn % TURNS.length]![part];
  const uses = (turns: typeof TURNS) => countOf(turns, (other) => other[part] === tactic);
  const round = Math.floor(turn / TURNS.length) * uses(TURNS) + uses(TURNS.slice(0, turn % TURNS.length));
  return tactic(alea(`${part} ${seed} ${turn}`), round);
}

/** `start` makes the simulation, as a new one or a fork. Nothing is played yet. */
export function startSample(start: (chooser: Chooser) => Simulation, sample: Sample): Simulation {
  const { seed, turn, noiseSeed = seed, delaysFromMs = 0, onChoice } = sample;
  const seeded = seededChooser(seed + turn);
  const entries = shiftedEntries(alea(`entries ${seed} ${turn}`), turn - 1);
  const picks = turn === 0 ? [] : [entries, pickerFor(sample, "times"), pickerFor(sample, "order")];
  // Undefined while it loads, when tactics have nothing to look at.
  let simulation: Simulation | undefined;

  function choose(choice: Choice): number {
    if (choice.kind === "delay" && (simulation?.world.nowMs ?? 0) < delaysFromMs) return 0;
    for (const pick of picks) {
      const option = simulation && pick(choice, simulation);
      if (option !== undefined) return option;
    }
    return seeded.choose(choice);
  }

  simulation = start({
    noiseSeed,
    triesDelays: triesDelays(turn),
    choose(choice) {
      const option = choose(choice);
      onChoice?.(choice, option);
      return option;
    },
  });
  return simulation;
}
