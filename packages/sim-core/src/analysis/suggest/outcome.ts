// What `suggest` keeps of one run.

import type { Ref } from "../../api/ref.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { NOTHING_STUCK } from "../../expectations/check.ts";
import type { Ending } from "../../simulation/ending/ending.ts";
import { idsOf } from "../../simulation/judgement/doubts.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import { type Harm, harmByWorkload } from "../../simulation/result/harm.ts";
import type { ExpectationResult, RunResult } from "../../simulation/result/result.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { playOut } from "../prove/play-out.ts";

/** Begins a run that makes its choices in a given way. */
export type Start = (prepared: Prepared) => Simulation;

export interface SuggestRun extends Pick<RunResult, "expectations" | "totals" | "unmodelled"> {
  /** The verdicts if what is not modelled does nothing. */
  simulated: ExpectationResult[];
  /** What waits at the end, and was not seen to stop waiting afterwards. */
  lasting: Blocker[];
  alreadyStuck: Ref[];
  harm: ReadonlyMap<Ref, Harm>;
  /** Pods for which no time is set may have been slow in it. */
  triesDelays: boolean;
  /** Plays this run again. */
  start: Start;
}

export const lastingBlockers = ({ outlook, stuck }: Ending): readonly Blocker[] => outlook?.lasting ?? stuck;

export const describeVerdict = ({ name, detail }: Pick<ExpectationResult, "name" | "detail">): string =>
  name === NOTHING_STUCK ? detail : `${name}: ${detail}`;

export const inWhichRun = ({ triesDelays }: SuggestRun): string => (triesDelays ? " (in a run with slow pods)" : "");

const resultOf = (simulation: Simulation) => simulation.result({ events: false });

export async function outcomeOf(prepared: Prepared, start: Start): Promise<SuggestRun> {
  const { scenario } = prepared;
  const simulation = await playOut(start(prepared));
  const { expectations, totals, unmodelled, waits } = resultOf(simulation);
  const assuming = { ...prepared, scenario: { ...scenario, assume: idsOf(unmodelled) } };
  const isDoubted = unmodelled.length > 0 && expectations.some(({ verdict }) => verdict === "inconclusive");
  return {
    expectations,
    totals,
    unmodelled,
    simulated: isDoubted
      ? resultOf(new Simulation(assuming, simulation.world.chooser, simulation)).expectations
      : expectations,
    lasting: [...lastingBlockers(simulation.ending())],
    alreadyStuck: waits.filter(({ inInput }) => inInput).map(({ workload }) => workload),
    harm: harmByWorkload(simulation.world, scenario.windowOpensAtMs),
    triesDelays: simulation.world.chooser.triesDelays ?? false,
    start,
  };
}

export const violationIn = (verdicts: readonly ExpectationResult[]): ExpectationResult | undefined =>
  verdicts.find(({ verdict }) => verdict === "violated");

export const doubtIn = (verdicts: readonly ExpectationResult[]): ExpectationResult | undefined =>
  verdicts.find(({ verdict }) => verdict === "inconclusive");

/** The highest value of each figure. */
export function worstOf<Figures extends object>(all: readonly Figures[]): Figures {
  const keys = Object.keys(all[0]!) as (keyof Figures)[];
  return Object.fromEntries(keys.map((key) => [key, Math.max(...all.map((one) => Number(one[key])))])) as Figures;
}
