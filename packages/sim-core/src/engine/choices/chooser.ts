// Whatever the real system leaves to chance is decided here, and nowhere else.
import alea from "seedrandom/lib/alea.js";
import { entryOf } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { InputError } from "../../support/input-error.ts";

export type ChoiceKind =
  /** Which of the ready components acts next. The first option is the one that came first. */
  | "race"
  /** Whether a periodic retry fires just as its blocker changes. The first option is that it does not. */
  | "retry"
  /** Which owner's waiting pod is tried next. The first option is the usual one. */
  | "queue"
  /** Among nodes with the same score. */
  | "node"
  | "preemption"
  /** Among pods that a controller ranks the same. */
  | "deletion"
  | "policy-order"
  | "expander"
  /** A value from a range that the user wrote. There is an option for each millisecond, the shortest first. */
  | "time"
  /** Likewise, how much longer than usual a pod takes where no time is set. Only asked with `triesDelays`. */
  | "delay"
  /** Any other place where upstream depends on map order, an unstable sort or a random draw. */
  | "tie";

/** A pod's start, stop or run, a node's boot, or a timeline entry. */
export type Timed = "start" | "stop" | "run" | "boot" | "entry";

export interface Choice {
  kind: ChoiceKind;
  /** What the choice is about, as a reference where there is one. */
  subject: string;
  /** Always two or more. */
  count: number;
  /** The option's stable identity: a node's name, a pod's reference. */
  label(option: number): string;
  /** For a time or a delay. */
  timed?: Timed;
}

export interface Chooser {
  choose(choice: Choice): number;
  /** Seeds timings that vary but are not choices, such as latency spikes. A search holds it fixed. */
  readonly noiseSeed: number;
  readonly triesDelays?: boolean;
}

export type Random = () => number;

/** In a longer line, as when thousands of pods start at once, tasks only ever overtake their neighbours. */
const LONGEST_OPEN_RACE = 24;
/** How many times faster the quickest component can be than the slowest, and likewise one of its tasks. */
const SPEED_RANGE = { component: 200, task: 10 };

/** First come, first served, but for the odd task that overtakes. */
const inOrder =
  (random: Random, overtaking: number) =>
  ({ count }: Choice): number => {
    let option = 0;
    while (option < count - 1 && random() < overtaking) option++;
    return option;
  };

const isOpenRace = ({ kind, count }: Choice) => kind === "race" && count <= LONGEST_OPEN_RACE;

/** Pods that start together are really milliseconds apart: controllers may react in full to one before the next. */
function newestFirst(random: Random) {
  const nearlyInOrder = inOrder(random, 0.2);
  return (choice: Choice): number =>
    isOpenRace(choice) ? choice.count - 1 - nearlyInOrder(choice) : nearlyInOrder(choice);
}

/** Each component keeps a pace of its own for the whole run, which finds the orders that need one to lag far behind. */
function byComponentSpeed(random: Random) {
  const [componentPaces, taskPaces] = [new Map<string, number>(), new Map<string, number>()];
  const componentPace = (name: string) => entryOf(componentPaces, name, () => SPEED_RANGE.component ** random());
  const newPace = (task: string) =>
    entryOf(taskPaces, task, () => componentPace(task.split(" ", 1)[0]!) * SPEED_RANGE.task ** random());
  const paceOf = (task: string) => taskPaces.get(task) ?? newPace(task);
  const nearlyInOrder = inOrder(random, 0.2);
  return (choice: Choice): number => {
    if (!isOpenRace(choice)) return nearlyInOrder(choice);
    const weights: number[] = [];
    for (let option = 0; option < choice.count; option++) weights.push(paceOf(choice.label(option)));
    return drawWeighted(random, weights);
  };
}

function drawWeighted(random: Random, weights: readonly number[]): number {
  let left = random() * weights.reduce((sum, weight) => sum + weight, 0);
  let option = 0;
  for (; option < weights.length - 1 && left >= weights[option]!; option++) left -= weights[option]!;
  return option;
}

/** Most real runs are orderly; some have a component that lags. Each seed keeps one strategy throughout. */
const RACE_STRATEGIES = [
  { share: 0.55, strategy: (random: Random) => inOrder(random, 0.02) },
  { share: 0.2, strategy: newestFirst },
  { share: 0.25, strategy: byComponentSpeed },
];

/** Owners take turns at random, as when their controllers set to work together. */
const shuffled =
  (random: Random, evenness: number) =>
  ({ count }: Choice): number =>
    count <= LONGEST_OPEN_RACE && random() < evenness ? Math.floor(random() * count) : 0;

const QUEUE_STRATEGIES = [
  { share: 0.5, strategy: (random: Random) => shuffled(random, 0) },
  { share: 0.15, strategy: (random: Random) => shuffled(random, 0.4) },
  { share: 0.35, strategy: (random: Random) => shuffled(random, 1) },
];

function drawStrategy(random: Random, strategies: typeof RACE_STRATEGIES) {
  const shares = strategies.map(({ share }) => share);
  return strategies[drawWeighted(random, shares)]!.strategy(random);
}

/** In a long range whole seconds are fine enough, and easier to read. */
export const rounded = (option: number, { count }: Choice): number =>
  Math.min(count - 1, count > 10 * SECOND_MS ? Math.round(option / SECOND_MS) * SECOND_MS : Math.floor(option));

export function seededChooser(seed: number): Chooser {
  const random = alea(String(seed));
  const race = drawStrategy(random, RACE_STRATEGIES);
  const queue = drawStrategy(alea(`queue ${seed}`), QUEUE_STRATEGIES);
  return {
    noiseSeed: seed,
    choose(choice) {
      if (choice.kind === "queue") return queue(choice);
      if (choice.timed) return rounded(random() * choice.count, choice);
      return choice.kind === "race" || choice.kind === "retry" ? race(choice) : Math.floor(random() * choice.count);
    },
  };
}

/** Stands before the options of a run that tried delays, since such a run meets more choices. */
export const WITH_DELAYS = -1;

/** Makes the given choices in turn, and takes the first option from then on. */
export function replayChooser(replay: readonly number[], noiseSeed: number): Chooser {
  const triesDelays = replay[0] === WITH_DELAYS;
  const options = replay.slice(Number(triesDelays));
  let position = 0;
  return {
    noiseSeed,
    triesDelays,
    choose({ count, subject }) {
      const option = options[position++] ?? 0;
      if (option < count) return option;
      throw new InputError({
        message: `the replay does not fit this scenario: choice ${position} (${subject}) has only ${count} options`,
        mend: "Use the scenario and variant that the token was printed for, or prove again for a new token.",
      });
    },
  };
}
