// A decision in the few lines that the terminal and Markdown give it.
import { type Candidate, type Decision, decide, listed, type VariantOutline } from "@simsched/core/internal";

export type Outlines = [scenario: string, variants: VariantOutline[]][];

/** From all the results of one scenario. */
export function decisionOn(outlines: Outlines, results: Parameters<typeof decide>[1]): Decision | undefined {
  const [, variants = []] = outlines.find(([scenario]) => scenario === results[0]!.scenario) ?? [];
  return decide(variants, results);
}

/** `violates a and b` */
export const reasonsInBrief = ({ reasons, violated }: Pick<Candidate, "reasons" | "violated">): string =>
  violated.length > 0 ? `violates ${listed(violated)}` : listed(reasons.map(({ summary }) => summary));

/** A sentence on each candidate that is not known to hold. */
export const rejectionsOf = ({ candidates }: Decision): string[] =>
  candidates
    .filter(({ standing }) => standing !== "holds")
    .map((candidate) => `${candidate.name} ${reasonsInBrief(candidate)}.`);
