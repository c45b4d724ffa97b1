// Does a change prevent the incident when it is in place from the start?

import type { Blocker } from "../../engine/blocker.ts";
import { NOTHING_STUCK } from "../../expectations/check.ts";
import { isSameBlock } from "../../simulation/ending/ending.ts";
import { countOf, sumOf } from "../../support/collections.ts";
import { InputError } from "../../support/input-error.ts";
import type { Edits } from "./change.ts";
import { describeVerdict, doubtIn, inWhichRun, type SuggestRun, violationIn } from "./outcome.ts";
import type { Trials } from "./trial.ts";

export type Prevention =
  | { prevents: true; proved: boolean; caveat?: string; outcomes: SuggestRun[] }
  | {
      prevents: false;
      detail: string;
      /** It leaves something stuck that is not stuck without it. */
      strands?: boolean;
      /** The run in which it fell short, if it fixed a part of the incident there. */
      partly?: SuggestRun;
    };

/** The scenario as it stands. */
export interface UnfixedResult {
  /** A run with the incident. */
  bad: SuggestRun;
  /** A run for each seed. */
  outcomes: readonly SuggestRun[];
}

/** How often a change that does nothing may pass on every seed by luck. */
const CHANCE_OF_A_LUCKY_PASS = 0.01;

const violatedIn = ({ simulated }: SuggestRun) =>
  simulated.filter(({ verdict }) => verdict === "violated").map(({ name }) => name);

const podsWaitingIn = ({ lasting }: SuggestRun) => sumOf(lasting, ({ pods }) => pods?.length ?? 1);

/** The rarer the incident, the more seeds it takes to see that it is gone. If no seed shows it, none are enough. */
function seedsNeeded({ bad, outcomes }: UnfixedResult): number {
  const names = new Set([bad, ...outcomes].flatMap(violatedIn));
  const fewest = Math.min(...[...names].map((name) => countOf(outcomes, (run) => violatedIn(run).includes(name))));
  if (fewest === 0) return Number.POSITIVE_INFINITY;
  return Math.ceil(Math.log(CHANCE_OF_A_LUCKY_PASS) / Math.log(1 - fewest / outcomes.length));
}

function shortfallIn(outcome: SuggestRun, { bad, outcomes }: UnfixedResult): Prevention | undefined {
  const waitedBefore = new Set([bad, ...outcomes].flatMap(({ lasting }) => lasting.map(({ workload }) => workload)));
  const stranded = outcome.lasting.find(({ workload }) => !waitedBefore.has(workload));
  // A change must not pass by leaving a check with nothing to judge.
  const wasOpen = (name: string) =>
    name !== NOTHING_STUCK &&
    bad.simulated.some((earlier) => earlier.name === name && earlier.verdict === "inconclusive");
  const unmet = violationIn(outcome.simulated) ?? doubtIn(outcome.simulated.filter(({ name }) => !wasOpen(name)));
  const detail = stranded
    ? `it leaves ${stranded.workload} stuck: ${stranded.summary}`
    : unmet && describeVerdict(unmet);
  if (detail === undefined) return undefined;
  // A rule that holds back the incident's own pods may lack only the room for them.
  const needsRoom = podsWaitingIn(bad) === 0 && podsWaitingIn(outcome) > 0;
  // A stalled rollout only follows from another block.
  const isLifted = (block: Blocker) =>
    block.problem !== "rolloutStalled" && !outcome.lasting.some((other) => isSameBlock(block, other));
  const helps =
    needsRoom ||
    bad.lasting.some(isLifted) ||
    violatedIn(bad).some((name) => !violatedIn(outcome).includes(name)) ||
    podsWaitingIn(outcome) < podsWaitingIn(bad);
  return {
    prevents: false,
    detail: detail + inWhichRun(outcome),
    strands: stranded !== undefined,
    partly: helps ? outcome : undefined,
  };
}

async function verify(trials: Trials, edits: Edits, baseline: UnfixedResult): Promise<Prevention> {
  const prepared = await trials.prepare({ ...edits });
  const outcomes: SuggestRun[] = [];
  for await (const outcome of trials.sample(prepared, 0, baseline.outcomes.length)) {
    const shortfall = shortfallIn(outcome, baseline);
    if (shortfall) return shortfall;
    outcomes.push(outcome);
  }
  const doubt = doubtIn(outcomes.flatMap(({ expectations }) => expectations));
  if (doubt) return { prevents: true, proved: false, caveat: describeVerdict(doubt), outcomes };

  // A search keeps to the usual times, and so says nothing of an incident that takes slow pods.
  const takesDelays = [baseline.bad, ...baseline.outcomes].every(
    (run) => run.triesDelays || violatedIn(run).length === 0,
  );
  const { counterexample, ...search } = await trials.search(prepared, takesDelays);
  if (counterexample) return { prevents: false, detail: counterexample.detail };
  const proved = search.proved && (!takesDelays || search.coversDelays === true);
  if (proved) return { prevents: true, proved, outcomes };
  const needed = seedsNeeded(baseline);
  if (needed === Number.POSITIVE_INFINITY) {
    const why = takesDelays ? "a search does not cover slow pods" : "the search did not finish";
    const caveat = `no seed shows the incident even without it, and ${why}`;
    return { prevents: true, proved, caveat, outcomes };
  }
  for await (const outcome of trials.sample(prepared, outcomes.length, needed)) {
    const shortfall = shortfallIn(outcome, baseline);
    if (shortfall) return shortfall;
  }
  return { prevents: true, proved, outcomes };
}

export async function tryPrevention(trials: Trials, edits: Edits, baseline: UnfixedResult): Promise<Prevention> {
  try {
    return await verify(trials, edits, baseline);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { prevents: false, detail: `it cannot be applied: ${error.problems[0]!.message}` };
  }
}
