import {
  counted,
  type DistinctEnding,
  type ExpectationProof,
  groupBy,
  listed,
  type ProofResult,
} from "@simsched/core/internal";
import { describeChoice, extentOf, isCertified, proofTable } from "../proof-table.ts";
import { batchPage } from "./batch-page.ts";
import type { Outcome } from "./page-data.ts";

const MOST_ENDINGS = 10;

const choiceFact = ({ name, choice }: ExpectationProof): string[][] => (choice ? [[name, describeChoice(choice)]] : []);

function endingFact({ ending, violated, workloads, replay }: DistinctEnding): string[] {
  const short = Object.entries(workloads)
    .filter(([, { ready, desired }]) => ready < desired)
    .map(([ref, { ready, desired }]) => `${ref} has ${ready} of ${desired} Ready`);
  const parts = [violated.length > 0 ? `Violates ${listed(violated)}` : "Violates nothing", listed(short)];
  return [`ends ${ending}`, `${parts.filter(Boolean).join("; ")} (--replay ${replay})`];
}

function outcomeOf(proof: ProofResult): Outcome {
  const { expectations, endings, endingCount, explored, complete } = proof;
  const listedEndings = endings.toSorted((a, b) => b.violated.length - a.violated.length).slice(0, MOST_ENDINGS);
  const hidden = endingCount - listedEndings.length;
  return {
    caption:
      !complete && isCertified(proof)
        ? extentOf(proof)
        : `${counted(explored, "state")}, ${complete ? "all explored" : "and the search is not complete"}`,
    waiting: [],
    facts: [
      ...expectations.flatMap(choiceFact),
      ...listedEndings.map(endingFact),
      ...(hidden > 0 ? [["left out", counted(hidden, "more ending")]] : []),
    ],
  };
}

export function proofPage(proofs: readonly ProofResult[], interrupted: boolean): string {
  const scenarios = [...groupBy(proofs, ({ scenario }) => scenario).values()].map((own) => ({
    table: proofTable(own),
    outcomes: own.map(outcomeOf),
    playbacks: [],
  }));
  return batchPage("prove", scenarios, proofs, interrupted);
}
