// From judgements to the answer: is this run as its scenario declares?

import type { Notice } from "../engine/notices.ts";
import type { Judgement, Verdict } from "../expectations/check.ts";
import { listed } from "../objects/phrases.ts";
import type { Ref } from "../objects/ref.ts";
import type { Scenario } from "../scenario/scenario.ts";

/** What the scenario declares for an expectation: `violates` lists it, `sometimesViolates` does, or neither. */
export type Declared = "held" | "violated" | "either";

/** `failed`: some verdict is the opposite of what was declared. */
export type Status = "ok" | "failed" | "inconclusive";

export function declaredFor({ violates, sometimesViolates }: Scenario, name: string): Declared {
  if (violates.includes(name)) return "violated";
  return sometimesViolates.includes(name) ? "either" : "held";
}

export const contradicts = (verdict: Verdict, declared: Declared): boolean =>
  verdict !== "inconclusive" && declared !== "either" && verdict !== declared;

export function statusOf(outcomes: readonly { verdict: Verdict; declared: Declared }[]): Status {
  if (outcomes.some(({ verdict, declared }) => contradicts(verdict, declared))) return "failed";
  return outcomes.some(({ verdict }) => verdict === "inconclusive") ? "inconclusive" : "ok";
}

export const worstStatus = (results: readonly { status: Status }[]): Status =>
  (["failed", "inconclusive"] as const).find((status) => results.some((result) => result.status === status)) ?? "ok";

/** What runs say of their own reliability. */
export interface Doubts {
  unmodelled: { id: string; message: string; object?: Ref; assumed: boolean }[];
  /** Assumptions, races and warnings. */
  notices: Notice[];
}

export const doubtsOf = ({ assume }: Scenario, notices: readonly Notice[]): Doubts => ({
  unmodelled: notices
    .filter(({ kind }) => kind === "unmodelled")
    .map(({ id, message, object }) => ({ id, message, object, assumed: assume.includes(id) })),
  notices: notices.filter(({ kind }) => kind !== "unmodelled"),
});

export const unassumed = ({ unmodelled }: Pick<Doubts, "unmodelled">): Doubts["unmodelled"] =>
  unmodelled.filter(({ assumed }) => !assumed);

/** Nothing passes while a part of the cluster was left out, or when a loop stopped the clock. */
export function withDoubts(judgement: Judgement, unmodelled: readonly { id: string }[], ranAway: boolean): Judgement {
  if (judgement.verdict !== "held" || (unmodelled.length === 0 && !ranAway)) return judgement;
  const doubt = ranAway
    ? "a runaway loop ended the run early"
    : `${listed(unmodelled.map(({ id }) => id))} ${unmodelled.length > 1 ? "are" : "is"} not modelled`;
  return { verdict: "inconclusive", detail: `held in the simulation (${judgement.detail}), but ${doubt}` };
}
