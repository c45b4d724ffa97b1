import type { Choice, ChoiceKind, Chooser } from "../../engine/choices/chooser.ts";

type IsNeeded = (choice: Choice, option: number) => boolean;

/** Goes through every sequence of choices that a piece of code can make, by being run through it again and again. */
export class ExhaustiveChooser implements Chooser {
  readonly noiseSeed: number;
  readonly #fixed: number;
  readonly #varied: Set<ChoiceKind>;
  readonly #options: number[];
  readonly #isNeeded: IsNeeded;
  /** For each choice, the option to take after this one. */
  readonly #following: (number | undefined)[] = [];
  #position = 0;

  /**
   * The first choices are always `fixed`. The kinds of all that it is asked are added to `varied`.
   * Of the options after the first, it skips those that are not needed.
   */
  constructor(fixed: readonly number[], noiseSeed: number, varied: Set<ChoiceKind>, isNeeded: IsNeeded = () => true) {
    this.#isNeeded = isNeeded;
    this.noiseSeed = noiseSeed;
    this.#fixed = fixed.length;
    this.#options = [...fixed];
    this.#varied = varied;
  }

  choose(choice: Choice): number {
    this.#varied.add(choice.kind);
    this.#options[this.#position] ??= 0;
    // A range has too many values to go through. A proof that finds `time` in `varied` has not covered it.
    let next = choice.timed ? choice.count : this.#options[this.#position]! + 1;
    while (next < choice.count && !this.#isNeeded(choice, next)) next++;
    this.#following[this.#position] = next < choice.count ? next : undefined;
    return this.#options[this.#position++]!;
  }

  /** The choices of the pass that has just ended. */
  get taken(): number[] {
    return this.#options.slice(0, this.#position);
  }

  /** Gets ready for the next pass. False when every sequence has had its turn. */
  advance(): boolean {
    let last = this.#position - 1;
    while (last >= this.#fixed && this.#following[last] === undefined) last--;
    if (last < this.#fixed) return false;
    this.#options.length = last + 1;
    this.#options[last] = this.#following[last]!;
    this.#position = 0;
    return true;
  }
}
