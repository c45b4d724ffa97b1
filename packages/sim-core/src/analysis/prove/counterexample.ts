// Makes a counterexample short, and finds the choice that it turns on. Both work by replaying.
import type { ChoiceKind, Chooser } from "../../engine/choices/chooser.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { secondsOf } from "../../simulation/result/result.ts";
import { Simulation } from "../../simulation/simulation.ts";

export interface DecisiveChoice {
  at: number;
  kind: ChoiceKind;
  subject: string;
  chosen: string;
  /** With this option, and all else the same up to there, the expectation holds. */
  instead: string;
}

interface Made {
  atMs: number;
  kind: ChoiceKind;
  subject: string;
  option: number;
  labels: string[];
}

/** Counted in replays, not in time, so that the same input gives the same token. */
const MOST_REPLAYS = 400;
const MOST_ALTERNATIVES = 6;

export class CounterexampleShrinker {
  readonly #prepared: Prepared;
  readonly #isBad: (simulation: Simulation) => boolean;

  constructor(prepared: Prepared, isBad: (simulation: Simulation) => boolean) {
    this.#prepared = prepared;
    this.#isBad = isBad;
  }

  /** Puts the ordinary, first option back wherever the run stays bad without the unusual one. */
  shorten(choices: readonly number[]): number[] {
    let shortest = this.#replay(choices).made.map(({ option }) => option);
    const unusual = (options: readonly number[]) => options.filter((option) => option !== 0).length;
    for (let position = 0, replays = 0; position < shortest.length && replays < MOST_REPLAYS; position++) {
      if (shortest[position] === 0) continue;
      for (const candidate of [shortest.slice(0, position), shortest.with(position, 0)]) {
        const { isBad, made } = this.#replay(candidate);
        const options = made.map(({ option }) => option);
        replays++;
        if (!isBad || unusual(options) >= unusual(shortest)) continue;
        shortest = options;
        break;
      }
    }
    return shortest;
  }

  /** The latest choice that, made otherwise, gives a good run. `good` is such a run, to fall back on. */
  decisiveChoice(choices: readonly number[], good: readonly number[]): DecisiveChoice | undefined {
    const { made } = this.#replay(choices);
    const taken = made.map(({ option }) => option);
    const describe = (position: number, other: number) => {
      const { atMs, kind, subject, option, labels } = made[position]!;
      return { at: secondsOf(atMs), kind, subject, chosen: labels[option]!, instead: labels[other]! };
    };
    const latestFirst = [...made.keys()].reverse();
    const isTelling = (position: number) => taken[position] !== 0 || made[position]!.kind !== "race";
    let replays = 0;
    for (const position of [...latestFirst.filter(isTelling), ...latestFirst.filter((at) => !isTelling(at))]) {
      for (const other of [...made[position]!.labels.keys()].slice(0, MOST_ALTERNATIVES)) {
        if (other === taken[position] || ++replays > MOST_REPLAYS) continue;
        if (!this.#replay([...taken.slice(0, position), other]).isBad) return describe(position, other);
      }
    }
    const parting = taken.findIndex((option, position) => option !== (good[position] ?? 0));
    return parting < 0 ? undefined : describe(parting, good[parting] ?? 0);
  }

  /** An option that no longer exists, because an earlier one was changed, becomes the first. */
  #replay(choices: readonly number[]): { isBad: boolean; made: Made[] } {
    const made: Made[] = [];
    let simulation: Simulation | undefined;
    const chooser: Chooser = {
      noiseSeed: this.#prepared.scenario.seed,
      choose({ kind, subject, count, label }) {
        const wanted = choices[made.length] ?? 0;
        const option = wanted < count ? wanted : 0;
        const labels = Array.from({ length: count }, (_, at) => label(at));
        made.push({ atMs: simulation?.world.nowMs ?? 0, kind, subject, option, labels });
        return option;
      },
    };
    simulation = new Simulation(this.#prepared, chooser);
    return { isBad: this.#isBad(simulation.run()), made };
  }
}
