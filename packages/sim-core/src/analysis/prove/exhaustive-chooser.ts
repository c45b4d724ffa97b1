import type { Choice, ChoiceKind, Chooser } from "../../engine/choices/chooser.ts";

/** Goes through every sequence of choices that a piece of code can make, by being run through it again and again. */
export class ExhaustiveChooser implements Chooser {
  readonly noiseSeed: number;
  readonly #fixed: number;
  readonly #varied: Set<ChoiceKind>;
  readonly #options: number[];
  readonly #counts: number[] = [];
  #position = 0;

  /** The first choices are always `fixed`. The kinds of all that it is asked are added to `varied`. */
  constructor(fixed: readonly number[], noiseSeed: number, varied: Set<ChoiceKind>) {
    this.noiseSeed = noiseSeed;
    this.#fixed = fixed.length;
    this.#options = [...fixed];
    this.#varied = varied;
  }

  choose({ kind, count }: Choice): number {
    this.#varied.add(kind);
    this.#counts[this.#position] = count;
    this.#options[this.#position] ??= 0;
    return this.#options[this.#position++]!;
  }

  /** The choices of the pass that has just ended. */
  get taken(): number[] {
    return this.#options.slice(0, this.#position);
  }

  /** Gets ready for the next pass. False when every sequence has had its turn. */
  advance(): boolean {
    let last = this.#position - 1;
    while (last >= this.#fixed && this.#options[last]! + 1 >= this.#counts[last]!) last--;
    if (last < this.#fixed) return false;
    this.#options.length = last + 1;
    this.#options[last]!++;
    this.#position = 0;
    return true;
  }
}
