// Whether one variant meets its expectations, whatever the scenario declares of it.

import { NOTHING_STUCK } from "../../expectations/check.ts";
import type { Figures } from "../../simulation/result/totals.ts";
import type { Outcome, Status } from "../../simulation/verdict.ts";
import { groupBy } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";
import type { VariantOutline } from "./outline.ts";

/** A run, or a proof. */
export interface VariantResult extends Partial<Figures> {
  scenario: string;
  variant: string;
  status: Status;
  expectations: readonly (Outcome & { name: string; detail: string })[];
}

export type Standing = "holds" | "fails" | "unknown";

export interface Reason {
  /** `violates passes-gate` */
  summary: string;
  detail?: string;
}

export interface JudgedVariant extends Omit<VariantOutline, "test" | "isSameFixInferred"> {
  standing: Standing;
  /** Why it fails, or is not known to hold. */
  reasons: Reason[];
  /** The expectations that it violates. */
  violated: string[];
  status: Status;
}

export function standingOf(
  results: readonly VariantResult[],
): Pick<JudgedVariant, "standing" | "reasons" | "violated"> {
  const all = results.flatMap(({ expectations }) => expectations);
  const byName = (isWanted: (outcome: Outcome) => boolean) => {
    const groups = [...groupBy(all.filter(isWanted), ({ name }) => name).values()];
    // What is stuck is the cause of the other verdicts, and they say so.
    return groups.length > 1 ? groups.filter(([first]) => first!.name !== NOTHING_STUCK) : groups;
  };
  const reasonsOf = (groups: (typeof all)[], summaryOf: (name: string) => string): Reason[] =>
    groups.map(({ 0: first, length }) => ({
      summary:
        summaryOf(first!.name) + (length < results.length ? ` on ${length} of ${counted(results.length, "seed")}` : ""),
      detail: first!.detail,
    }));

  const violations = byName(({ verdict }) => verdict === "violated");
  const violated = violations.map(([first]) => first!.name);
  if (violated.length > 0)
    return { standing: "fails", reasons: reasonsOf(violations, (name) => `violates ${name}`), violated };
  const doubts = [
    ...reasonsOf(
      byName(({ verdict }) => verdict === "inconclusive"),
      (name) => `leaves ${name} inconclusive`,
    ),
    ...reasonsOf(
      byName(
        ({ verdict, declared = "held", excused }) => verdict !== "inconclusive" && declared !== "held" && !excused,
      ),
      (name) => `met ${name} here, but the scenario says that it can be violated`,
    ),
  ];
  return { standing: doubts.length > 0 ? "unknown" : "holds", reasons: doubts, violated };
}
