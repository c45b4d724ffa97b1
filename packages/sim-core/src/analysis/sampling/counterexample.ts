// Makes a counterexample short, and finds the choice that it turns on. Both work by replaying.
import { type ChoiceKind, type Chooser, WITH_DELAYS } from "../../engine/choices/chooser.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { secondsOf } from "../../simulation/result/result.ts";
import { simulationsOf } from "../../simulation/shared-start.ts";
import type { Simulation } from "../../simulation/simulation.ts";
import { countOf, groupBy } from "../../support/collections.ts";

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
  /** Of the option taken, and of those worth trying in its place. */
  labels: Map<number, string>;
}

interface Replayed {
  isBad: boolean;
  made: Made[];
}

/** Counted in replays, not in time, so that the same input gives the same token. */
const MOST_REPLAYS = 400;
const MOST_ALTERNATIVES = 6;

const isUnusual = ({ option }: Made) => option !== 0;
const isDelay = ({ kind }: Made) => kind === "delay";
const isTime = (made: Made) => made.kind === "time" || isDelay(made);

export const hasDelays = (choices: readonly number[]): boolean => choices[0] === WITH_DELAYS;

function choicesOf(made: readonly Made[]): number[] {
  const isDelayed = made.some((one) => isDelay(one) && isUnusual(one));
  const options = made.filter((one) => isDelayed || !isDelay(one)).map(({ option }) => option);
  return isDelayed ? [WITH_DELAYS, ...options] : options;
}

export class CounterexampleShrinker {
  readonly #seed: number;
  readonly #start: (chooser: Chooser) => Simulation;
  readonly #isBad: (simulation: Simulation) => boolean;

  constructor(prepared: Prepared, isBad: (simulation: Simulation) => boolean) {
    this.#seed = prepared.scenario.seed;
    this.#start = simulationsOf(prepared);
    this.#isBad = isBad;
  }

  /**
   * Puts the ordinary, first option back wherever the run stays bad without the unusual one: for whole kinds of choice,
   * delays first, and then for ever smaller stretches.
   */
  shorten(choices: readonly number[]): number[] {
    let shortest = this.#replay(choices).made;
    let replays = 0;
    const staysBadWithout = (dropped: readonly Made[]) => {
      if (!dropped.some(isUnusual) || ++replays > MOST_REPLAYS) return false;
      const { isBad, made } = this.#replayWithout(shortest, new Set(dropped));
      const isShorter = isBad && countOf(made, isUnusual) < countOf(shortest, isUnusual);
      if (isShorter) shortest = made;
      return isShorter;
    };
    for (const kind of new Set(["delay", ...shortest.map((made) => made.kind)]))
      staysBadWithout(shortest.filter((made) => made.kind === kind));
    for (let size = 2 ** Math.ceil(Math.log2(countOf(shortest, isUnusual))); size >= 1; size /= 2) {
      // From the end, since a late choice moves none of those before it.
      for (let end = countOf(shortest, isUnusual); end > 0 && replays < MOST_REPLAYS; end -= size)
        staysBadWithout(shortest.filter(isUnusual).slice(Math.max(0, end - size), end));
    }
    return choicesOf(shortest);
  }

  /** An unusual time or else the latest choice that, made otherwise, gives a good run. `good` is such a run, to fall back on. */
  decisiveChoice(choices: readonly number[], good: readonly number[]): DecisiveChoice | undefined {
    const mark = hasDelays(choices) ? [WITH_DELAYS] : [];
    const goodOptions = hasDelays(choices) === hasDelays(good) ? good.slice(mark.length) : undefined;
    const { made } = this.#replay(choices, goodOptions);
    const taken = made.map(({ option }) => option);
    const describe = (position: number, other: number) => {
      const { atMs, kind, subject, option, labels } = made[position]!;
      return { at: secondsOf(atMs), kind, subject, chosen: labels.get(option)!, instead: labels.get(other)! };
    };
    const rank = (one: Made) => {
      if (isUnusual(one)) return isTime(one) ? 0 : 1;
      return one.kind === "race" || isDelay(one) ? 2 : 1;
    };
    let replays = 0;
    for (const position of [...made.keys()].sort((a, b) => rank(made[a]!) - rank(made[b]!) || b - a)) {
      for (const other of made[position]!.labels.keys()) {
        if (other === taken[position] || ++replays > MOST_REPLAYS) continue;
        if (!this.#replay([...mark, ...taken.slice(0, position), other]).isBad) return describe(position, other);
      }
    }
    const parting = goodOptions ? taken.findIndex((option, position) => option !== (goodOptions[position] ?? 0)) : -1;
    return parting < 0 ? undefined : describe(parting, goodOptions![parting] ?? 0);
  }

  /** In words, the pods that take longer than usual in that run. */
  delaysIn(choices: readonly number[]): string[] {
    const delays = this.#replay(choices).made.filter((made) => isDelay(made) && isUnusual(made));
    return delays.map(({ subject, option, labels }) => `${subject} is ${labels.get(option)}`);
  }

  #replay(choices: readonly number[], alternatives?: readonly number[]): Replayed {
    let position = Number(hasDelays(choices));
    return this.#play(hasDelays(choices), () => choices[position++], alternatives);
  }

  /** Each kind of choice has its own list, so that one race more or less does not move the times and ties. */
  #replayWithout(made: readonly Made[], dropped: ReadonlySet<Made>): Replayed {
    const byKind = groupBy(made.toReversed(), ({ kind }) => kind);
    return this.#play(made.some(isDelay), (kind) => {
      const next = byKind.get(kind)?.pop();
      return next && !dropped.has(next) ? next.option : 0;
    });
  }

  /** An option that no longer exists, because an earlier one was changed, becomes the first. */
  #play(triesDelays: boolean, next: (kind: ChoiceKind) => number | undefined, alternatives: readonly number[] = []) {
    const made: Made[] = [];
    let simulation: Simulation | undefined;
    simulation = this.#start({
      noiseSeed: this.#seed,
      triesDelays,
      choose({ kind, subject, count, label, timed }) {
        const wanted = next(kind) ?? 0;
        const option = wanted < count ? wanted : 0;
        const others = timed ? [0, count - 1] : Array(MOST_ALTERNATIVES).keys();
        const named = [...others, option, alternatives[made.length] ?? 0].filter((at) => at < count);
        const labels = new Map(named.map((at) => [at, label(at)]));
        made.push({ atMs: simulation?.world.nowMs ?? 0, kind, subject, option, labels });
        return option;
      },
    });
    return { isBad: this.#isBad(simulation.run()), made };
  }
}
