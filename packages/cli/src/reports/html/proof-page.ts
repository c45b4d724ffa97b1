import {
  counted,
  type DistinctEnding,
  groupBy,
  listed,
  parseReplayToken,
  type Resolved,
  recordPlayback,
  replayChooser,
} from "@simsched/core/internal";
import { decisionOn, type Outlines } from "../decision.ts";
import {
  describeChoice,
  describeDelays,
  extentOf,
  isCertified,
  type ProofView,
  proofTable,
  replayCommand,
} from "../proof-table.ts";
import { batchPage, headlineOf, playbacksOf } from "./batch-page.ts";
import type { Counterexample, Outcome, ScenarioPart } from "./page-data.ts";

/** The means to play a counterexample. `merge` has none. */
export type VariantOf = (proof: ProofView) => Resolved;

const MOST_ENDINGS = 10;

interface Refutation extends Counterexample {
  proof: ProofView;
  token: string;
  /** Of its playback. A variant's first has the variant's name, so that links to the variant lead there. */
  name: string;
}

/** One run often violates several expectations. */
function refutationsOf(proof: ProofView): Refutation[] {
  const violations = proof.expectations.filter(({ replay, excused }) => replay !== undefined && !excused);
  return [...groupBy(violations, ({ replay }) => replay!)].map(([token, own], at) => {
    const violates = own.map(({ name }) => name);
    const conditions = own.flatMap(({ always, choice, delays }) => [
      ...(always && own.every((one) => one.always) ? ["It happens in every order of events."] : []),
      ...(choice && choice.kind !== "delay" ? [describeChoice(choice)] : []),
      ...(delays ? [describeDelays(delays)] : []),
    ]);
    const name = at === 0 ? proof.variant : `${proof.variant}: ${violates[0]}`;
    return { proof, token, name, violates, conditions: [...new Set(conditions)], command: replayCommand(proof, token) };
  });
}

function endingFact(proof: ProofView, { ending, violated, workloads, replay }: DistinctEnding): string[] {
  const short = Object.entries(workloads)
    .filter(([, { ready, desired }]) => ready < desired)
    .map(([ref, { ready, desired }]) => `${ref} has ${ready} of ${desired} Ready`);
  const parts = [violated.length > 0 ? `Violates ${listed(violated)}` : "Violates nothing", listed(short)];
  return [`ends ${ending}`, `${parts.filter(Boolean).join("; ")}. Replay: ${replayCommand(proof, replay)}`];
}

function outcomeOf(proof: ProofView, counterexamples: Counterexample[]): Outcome {
  const { endings, endingCount, explored, complete } = proof;
  const listedEndings = endings.toSorted((a, b) => b.violated.length - a.violated.length).slice(0, MOST_ENDINGS);
  const hidden = endingCount - listedEndings.length;
  return {
    caption:
      !complete && isCertified(proof)
        ? extentOf(proof)
        : `${counted(explored, "state")}, ${complete ? "all explored" : "and the search is not complete"}`,
    waiting: [],
    counterexamples,
    facts: [
      ...listedEndings.map((ending) => endingFact(proof, ending)),
      ...(hidden > 0 ? [["left out", counted(hidden, "more ending")]] : []),
    ],
  };
}

export async function proofPage(
  proofs: readonly ProofView[],
  interrupted: boolean,
  outlines: Outlines = [],
  variantOf?: VariantOf,
): Promise<string> {
  const refutations = proofs.flatMap(refutationsOf);
  const surprisesFirst = refutations.toSorted((a, b) => Number(a.proof.ok) - Number(b.proof.ok));
  const playbacks = await playbacksOf(variantOf && !interrupted ? surprisesFirst : [], async (refutation, limits) => {
    const { proof, token, name, violates } = refutation;
    const { scenario, locate } = variantOf!(proof);
    const newChooser = () => replayChooser(parseReplayToken(token), scenario.seed);
    const playback = await recordPlayback(scenario, { newChooser, locate, limits });
    return { ...playback, name, caption: `A run of ${proof.variant} that violates ${listed(violates)}.` };
  });
  const counterexampleOf = (refutation: Refutation): Counterexample => {
    const { violates, conditions, command } = refutation;
    return { violates, conditions, command, playback: playbacks.get(refutation)?.name };
  };

  const scenarios = [...groupBy(proofs, ({ scenario }) => scenario).values()].map((own): ScenarioPart => {
    const table = { ...proofTable(own), decision: interrupted ? undefined : decisionOn(outlines, own) };
    const byProof = own.map((proof) => refutations.filter((refutation) => refutation.proof === proof));
    return {
      table,
      headline: headlineOf(table),
      outcomes: own.map((proof, at) => outcomeOf(proof, byProof[at]!.map(counterexampleOf))),
      playbacks: byProof.flat().flatMap((refutation) => playbacks.get(refutation) ?? []),
    };
  });
  return batchPage("prove", scenarios, proofs, interrupted);
}
