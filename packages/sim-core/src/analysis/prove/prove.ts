// What holds however chance falls: each expectation proved, violated with a counterexample, or left open.

import { OutOfBudget, withinBudget } from "../../engine/budget.ts";
import { type ChoiceKind, replayChooser } from "../../engine/choices/chooser.ts";
import type { Verdict } from "../../expectations/check.ts";
import { NOTHING_STUCK } from "../../expectations/check.ts";
import { heldFixedButTimes, heldFixedIn } from "../../simulation/fixed-timings.ts";
import { type Doubts, joinDoubts } from "../../simulation/judgement/doubts.ts";
import type { Prepared } from "../../simulation/prepared.ts";
import type { ExpectationResult, RunResult } from "../../simulation/result/result.ts";
import { Simulation } from "../../simulation/simulation.ts";
import { conclusionOf, type Declared, declaredFor, type Status } from "../../simulation/verdict.ts";
import { formatDuration } from "../../support/duration.ts";
import type { SourceLocation } from "../../support/input-error.ts";
import { counted, listed } from "../../support/phrases.ts";
import { CounterexampleShrinker, type DecisiveChoice, hasDelays } from "../sampling/counterexample.ts";
import { ONE_OF_EACH } from "../sampling/sampler.ts";
import { ScenarioSamples } from "../sampling/scenario-samples.ts";
import type { Hardest } from "./branching.ts";
import type { Certificate, Timings } from "./certificates/certify.ts";
import { certify } from "./certificates/certify.ts";
import { Unmet } from "./certificates/conditions.ts";
import { type DistinctEnding, endingFrom, endingKey } from "./endings.ts";
import { FixedOrders } from "./fixed-orders.ts";
import { playOut } from "./play-out.ts";
import { formatReplayToken } from "./replay-token.ts";
import { search } from "./search.ts";
import { symmetryOf } from "./symmetry.ts";

export interface ExpectationProof {
  name: string;
  verdict: "proved" | "violated" | "inconclusive";
  detail: string;
  declared: Declared;
  /** As in a run: in every ending, what it finds is part of a declared violation. */
  excused?: true;
  location?: SourceLocation;
  /** For a violation: the token that plays it. */
  replay?: string;
  /** For a violation: whether every run was seen to violate it, in a search that completed. */
  always?: boolean;
  choice?: DecisiveChoice;
  /** For a violation that was found only with slow pods: the times that it takes, none of which the input sets. */
  delays?: string[];
  /** When proved. */
  method?: "search" | "certificate";
  /** What a certificate covers. A search covers only times that are single values. */
  timings?: Timings;
  /** What kept a certificate from settling it. */
  noCertificate?: string;
  /** The runs that were tried before the search. */
  samples: number;
}

export interface ProofResult extends Doubts {
  scenario: string;
  variant: string;
  ok: boolean;
  status: Status;
  /** States, counting those of passes that had to be repeated. */
  explored: number;
  complete: boolean;
  expectations: ExpectationProof[];
  /** At most the first 100; `endingCount` counts all. */
  endings: DistinctEnding[];
  endingCount: number;
  varied: ChoiceKind[];
  heldFixed: string[];
  /** The timings that samples tried and the search does not cover. */
  sampled: string[];
  /** The argument behind the expectations whose `method` is `certificate`. */
  certificate?: Certificate;
  /** Of a search that did not finish: where it had the most to try, worst first. */
  hardest?: Hardest;
}

export interface ProveOptions {
  /** Asked often, with the number of states so far. The budget that it was prepared with ends a search too. */
  shouldStop?(explored: number): boolean | Promise<boolean>;
  /** False gives each counterexample as it was found: not shortened, and without its decisive choice. */
  explain?: boolean;
  /** False leaves out the samples, for a caller that has tried its own. */
  sample?: boolean;
  /** False tries no certificate, so that the search has the whole budget to list every ending. */
  certify?: boolean;
}

interface Witness {
  choices: number[];
  detail: string;
}

/** The first run seen with each verdict. */
type Witnesses = Partial<Record<Verdict | `excused ${Verdict}`, Witness>>;

const witnessKey = ({ verdict, excused }: ExpectationResult): keyof Witnesses =>
  excused ? `excused ${verdict}` : verdict;

const MOST_ENDINGS_LISTED = 100;
/** A search that has found a violation leaves the rest of its budget for explaining it. */
const SHARE_FOR_SEARCH = 0.9;
const SHARE_FOR_SAMPLES = 0.4;
/** Once a certificate has settled everything, a search only lists the endings of a scenario that is small enough. */
const LISTING = { mostStates: 2000, mostObjects: 100 };
/** What a certificate holds for. Its argument rules out the other choices. */
const COUNTED_CHOICES: ChoiceKind[] = ["deletion", "node", "queue", "race", "retry", "tie"];

export async function prove(prepared: Prepared, options: ProveOptions = {}): Promise<ProofResult> {
  const { shouldStop = () => false, explain = true, sample = true } = options;
  const { scenario } = prepared;
  const symmetry = symmetryOf(prepared);
  const subjects = [...scenario.expect, { name: NOTHING_STUCK, location: undefined }];
  const witnesses = subjects.map((): Witnesses => ({}));
  const endings = new Map<string, DistinctEnding>();
  const fixedOrders = new FixedOrders(prepared);
  let doubts = joinDoubts([]);
  const isTimeToExplain = () =>
    prepared.wiring.budget.used() >= SHARE_FOR_SEARCH && witnesses.some(({ violated }) => violated);

  function see(result: RunResult, choices: () => number[]): void {
    for (const [index, outcome] of result.expectations.entries()) {
      const [seen, key] = [witnesses[index]!, witnessKey(outcome)];
      // A run at the usual times is the plainer evidence.
      if (!seen[key] || (hasDelays(seen[key].choices) && !hasDelays(choices())))
        seen[key] = { choices: choices(), detail: outcome.detail };
    }
    doubts = joinDoubts([doubts, result]);
  }

  const certification = options.certify === false ? undefined : await withinBudget(() => certify(prepared));
  const claims = subjects.map((_, index) => certification?.claims[index]);
  const certified = claims.map((claim) => (claim instanceof Unmet ? undefined : claim));
  const allCover = (...timings: Timings[]) => certified.every((claim) => claim && timings.includes(claim.timings));
  const isSettled = certified.every(Boolean);
  if (certification?.run) doubts = joinDoubts([certification.run.result({ events: false })]);

  const samples = new ScenarioSamples(prepared);
  let sampleCount = 0;
  await withinBudget(async () => {
    for (const { simulation, choices } of sample ? samples : []) {
      if (prepared.wiring.budget.used() >= SHARE_FOR_SAMPLES || (await shouldStop(0))) break;
      if (sampleCount >= ONE_OF_EACH && allCover("slow", "any")) break;
      see((await playOut(simulation)).result({ events: false }), () => choices);
      sampleCount++;
    }
  });

  let meetsRange = samples.ranges.size > 0;
  const listedStates = prepared.existing.length > LISTING.mostObjects ? 0 : LISTING.mostStates;
  const { explored, complete, varied, hardest } = await search(prepared, {
    symmetry,
    reductions: { merging: true, lanes: true },
    shouldStop: (explored) => (isSettled && explored >= listedStates) || isTimeToExplain() || shouldStop(explored),
    onEnd(simulation, choices) {
      const result = simulation.result({ events: false });
      see(result, choices);
      meetsRange ||= simulation.ending().meetsRange ?? false;
      fixedOrders.see(simulation);
      const ending = endingFrom(result, "");
      const key = endingKey(ending, symmetry);
      if (!endings.has(key)) endings.set(key, { ...ending, replay: formatReplayToken(choices(), scenario.variant) });
    },
  });

  // The search takes the least of each range, so it covers only runs that meet none.
  meetsRange = varied.delete("time") || meetsRange;
  const isCovered = complete && !meetsRange;

  function conclude({ held, violated, inconclusive }: Witnesses, index: number, excused?: true) {
    if (violated)
      return {
        ...(explain && !excused ? explainWithinBudget(prepared, index, violated, held) : asFound(prepared, violated)),
        always: isCovered && !held && !inconclusive,
      };
    if (inconclusive) return { verdict: "inconclusive", detail: inconclusive.detail } as const;
    const claim = certified[index];
    if (claim) return { verdict: "proved", method: "certificate", ...claim } as const;
    if (isCovered && held)
      return {
        verdict: "proved",
        method: "search",
        detail: `holds in ${endings.size > 1 ? `all ${endings.size} endings` : "the only ending"}`,
      } as const;
    if (complete && held) {
      const ranges = listed([...samples.ranges]) || "a range of time";
      const detail = `holds at the shortest times and in ${counted(sampleCount, "sample")}, but only a single value can be searched in full, and this is a range: ${ranges}`;
      return { verdict: "inconclusive", detail } as const;
    }
    const progress = `${counted(sampleCount, "sample")}, ${counted(explored, "state")} and ${counted(endings.size, "ending")}`;
    return { verdict: "inconclusive", detail: `no violation in ${progress}, but the search did not finish` } as const;
  }

  const expectations = subjects.map(({ name, location }, index): ExpectationProof => {
    const seen = witnesses[index]!;
    const { "excused held": held, "excused violated": violated, "excused inconclusive": inconclusive } = seen;
    const anyExcused = held ?? violated ?? inconclusive;
    // A variant is excused only so much, so the endings that were not reached still count.
    const isExcused =
      anyExcused && !seen.violated && !seen.inconclusive && (isCovered || certified[index] || !scenario.base);
    const claim = claims[index];
    const common = { name, samples: sampleCount, ...(claim instanceof Unmet && { noCertificate: claim.message }) };
    return isExcused
      ? { ...common, ...conclude({ held, violated, inconclusive }, index, true), declared: "either", excused: true }
      : {
          ...common,
          ...conclude({ held: anyExcused, ...seen }, index),
          declared: declaredFor(scenario, name),
          location,
        };
  });
  return {
    scenario: scenario.name,
    variant: scenario.variant,
    ...conclusionOf(expectations),
    explored,
    complete,
    expectations,
    endings: [...endings.values()].slice(0, MOST_ENDINGS_LISTED),
    endingCount: endings.size,
    varied: [...new Set([...varied, ...(isSettled ? COUNTED_CHOICES : [])])].sort(),
    heldFixed: allCover("slow", "any")
      ? heldFixedButTimes(scenario)
      : [
          ...heldFixedIn(scenario, isSettled ? undefined : ({ leastMs }) => formatDuration(leastMs)),
          ...fixedOrders.texts,
        ],
    sampled: [...(isSettled ? [] : samples.ranges), ...(allCover("slow", "any") ? [] : samples.delays)],
    ...(expectations.some(({ method }) => method === "certificate") && { certificate: certification!.certificate }),
    ...(!complete && !isSettled && { hardest }),
    ...doubts,
  };
}

const asFound = ({ scenario }: Prepared, { choices, detail }: Witness) =>
  ({ verdict: "violated", detail, replay: formatReplayToken(choices, scenario.variant) }) as const;

function explainWithinBudget(prepared: Prepared, index: number, bad: Witness, good: Witness | undefined) {
  try {
    return refute(prepared, index, bad.choices, good?.choices);
  } catch (error) {
    if (error instanceof OutOfBudget) return asFound(prepared, bad);
    throw error;
  }
}

function refute(prepared: Prepared, index: number, bad: readonly number[], good: readonly number[] | undefined) {
  const judge = (simulation: Simulation) => simulation.judgements()[index]!;
  const shrinker = new CounterexampleShrinker(prepared, (simulation) => {
    const { verdict, excused } = judge(simulation);
    return verdict === "violated" && !excused;
  });
  const choices = shrinker.shorten(bad);
  const { verdict, detail } = judge(new Simulation(prepared, replayChooser(choices, prepared.scenario.seed)).run());
  const replay = formatReplayToken(choices, prepared.scenario.variant);
  if (verdict !== "violated") throw new Error(`the counterexample ${replay} does not replay`);
  const choice = good && shrinker.decisiveChoice(choices, good);
  return { verdict, detail, replay, choice, ...(hasDelays(choices) && { delays: shrinker.delaysIn(choices) }) };
}
