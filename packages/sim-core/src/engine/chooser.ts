// Whatever the real system leaves to chance is decided here, and nowhere else.
import seedrandom from "seedrandom";
import { InputError } from "../objects/input-error.ts";

export type ChoiceKind =
  /** Which of the ready components acts next. The first option is the one that came first. */
  | "race"
  /** Whether a periodic retry fires just as its blocker changes. The first option is that it does not. */
  | "retry"
  /** Among nodes with the same score. */
  | "node"
  | "preemption"
  /** Among pods that a controller ranks the same. */
  | "deletion"
  | "policy-order"
  | "expander"
  /** Any other place where upstream depends on map order, an unstable sort or a random draw. */
  | "tie";

export interface Choice {
  kind: ChoiceKind;
  /** What the choice is about, as a reference where there is one. */
  subject: string;
  /** Always two or more. */
  count: number;
  /** The option's stable identity: a node's name, a pod's reference. */
  label(option: number): string;
}

export interface Chooser {
  choose(choice: Choice): number;
  /** Seeds timings that vary but are not choices, such as latency spikes. A search holds it fixed. */
  readonly noiseSeed: number;
}

/** Most real runs are orderly; some have a component that lags. Each seed is of one temper throughout. */
const TEMPERS = [
  { share: 0.7, overtaking: 0.02 },
  { share: 0.2, overtaking: 0.2 },
  { share: 0.1, overtaking: 0.55 },
];

export function seededChooser(seed: number): Chooser {
  const random = seedrandom.alea(String(seed));
  let draw = random();
  const { overtaking } = TEMPERS.find(({ share }) => {
    draw -= share;
    return draw < 0;
  })!;
  return {
    noiseSeed: seed,
    choose({ kind, count }) {
      if (kind !== "race" && kind !== "retry") return Math.floor(random() * count);
      let option = 0;
      while (option < count - 1 && random() < overtaking) option++;
      return option;
    },
  };
}

/** Makes the given choices in turn, and takes the first option from then on. */
export function replayChooser(options: readonly number[], noiseSeed: number): Chooser {
  let position = 0;
  return {
    noiseSeed,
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
