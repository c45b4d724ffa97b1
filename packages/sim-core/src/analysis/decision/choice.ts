// Which of the fixes that hold to choose. Figures decide only where one fix is nowhere worse than the others.

import { type Figure, type Figures, figuresFor } from "../../simulation/result/totals.ts";
import { listed } from "../../support/phrases.ts";

export interface Contender {
  name: string;
  /** One for each seed. A proof has none. */
  runs: Figures[];
  /** The variant that sets the conditions under which it ran. */
  conditions: string;
  /** The variants in which the same fix does not hold. */
  limits: string[];
}

export interface Choice {
  /** Absent where nothing decides. */
  choice?: string;
  /** Sentences. */
  advice: string[];
}

/** Runs that end a few seconds apart differ by less than this. */
const LEAST_RELATIVE_DIFFERENCE = 0.01;

const worstOf = ({ runs }: Contender, [, key]: Figure) =>
  runs.reduce((worst, { totals }) => Math.max(worst, totals[key]), 0);

const isBetter = (a: Contender, b: Contender, figure: Figure) =>
  worstOf(a, figure) < worstOf(b, figure) * (1 - LEAST_RELATIVE_DIFFERENCE);

const spansOf = ({ runs }: Contender) => runs.map(({ span }) => `${span.from}..${span.until}`);

const areComparable = (a: Contender, b: Contender) =>
  a.conditions === b.conditions && new Set([...spansOf(a), ...spansOf(b)]).size === 1;

const limitsOf = ({ name, limits }: Contender) =>
  limits.length > 0 ? [`${name} is not enough in ${listed(limits)}.`] : [];

export function choose(contenders: readonly Contender[]): Choice {
  const figures = figuresFor(contenders.flatMap(({ runs }) => runs.map(({ totals }) => totals)));
  const gainsOf = (a: Contender, b: Contender) =>
    areComparable(a, b) ? figures.filter((figure) => isBetter(a, b, figure)) : [];
  // Better figures do not make up for a case that the fix is known to miss.
  const beats = (a: Contender, b: Contender) =>
    a.limits.length === 0 && gainsOf(a, b).length > 0 && gainsOf(b, a).length === 0;
  const describeGains = (a: Contender, b: Contender) => {
    const gains = gainsOf(a, b).map((figure) => {
      const [name, , format] = figure;
      return `${name} (${format(worstOf(a, figure))} against ${format(worstOf(b, figure))})`;
    });
    return gains.length > 0 ? [`${a.name} beats ${b.name} on ${listed(gains)}.`] : [];
  };

  const unbeaten = contenders.filter((one) => !contenders.some((other) => beats(other, one)));
  const defeats = contenders.flatMap((one) => {
    const winner = unbeaten.find((other) => beats(other, one));
    return winner ? describeGains(winner, one) : [];
  });
  const [first, ...rivals] = unbeaten as [Contender, ...Contender[]];
  if (rivals.length === 0) {
    const why =
      contenders.length > 1 ? "no other fix that holds is better on any figure" : "it is the only fix that holds";
    return { choice: first.name, advice: [`Choose ${first.name}: ${why}.`, ...defeats, ...limitsOf(first)] };
  }

  const names = listed(unbeaten.map(({ name }) => name));
  if (first.runs.length === 0)
    return { advice: [`Choose among ${names} by what each changes.`, ...unbeaten.flatMap(limitsOf)] };
  const trades = unbeaten.flatMap((one) => {
    const other = unbeaten.find((other) => gainsOf(one, other).length > 0);
    return other ? describeGains(one, other) : [];
  });
  const apart = rivals
    .filter((rival) => !areComparable(first, rival))
    .map(({ name, conditions }) => {
      const how = conditions === first.conditions ? "for another time" : `under the conditions of ${conditions}`;
      return `${name} ran ${how}, so its figures do not compare with those of ${first.name}.`;
    });
  return {
    advice: [
      `The figures do not decide between ${names}${trades.length > 0 ? "" : ", so choose by what each changes"}.`,
      ...trades,
      ...apart,
      ...unbeaten.flatMap(limitsOf),
      ...defeats,
    ],
  };
}
