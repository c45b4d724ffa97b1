import { createHash } from "node:crypto";

/** The draws that a random case is made of. They come from a seed, or from fast-check, which can then shrink them. */
export class Dice {
  readonly #below: (count: number) => number;

  static seeded(seed: string): Dice {
    let throws = 0;
    return new Dice((count) => createHash("sha256").update(`${seed} ${throws++}`).digest().readUInt32BE() % count);
  }

  constructor(below: (count: number) => number) {
    this.#below = below;
  }

  between(least: number, most: number): number {
    return least + this.#below(most - least + 1);
  }

  oneIn(count: number): boolean {
    return this.#below(count) === count - 1;
  }

  pick<const Options extends readonly unknown[]>(...options: Options): Options[number] {
    return options[this.#below(options.length)];
  }

  /** The value once in so many draws, and otherwise undefined, which leaves its field out. */
  sometimes<const Value>(oneIn: number, value: Value): Value | undefined {
    return this.oneIn(oneIn) ? value : undefined;
  }

  several<Item>(least: number, most: number, make: (index: number) => Item): Item[] {
    return Array.from({ length: this.between(least, most) }, (_, index) => make(index));
  }
}
