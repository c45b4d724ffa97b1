// The one place that decides whether a result is ok. Every command lists its outcomes, and asks here.

import type { Verdict } from "../expectations/check.ts";
import type { Scenario } from "../scenario/scenario.ts";

/** What the scenario declares for an expectation: `violates` lists it, `sometimesViolates` does, or neither. */
export type Declared = "held" | "violated" | "either";

/** `failed`: some verdict is the opposite of what was declared. */
export type Status = "ok" | "failed" | "inconclusive";

/** One thing that a command set out to establish: an expectation, a drill's finding, an admitted object. */
export interface Outcome {
  verdict: Verdict | "proved";
  /** Default `held`. */
  declared?: Declared;
  /** What it finds is part of a violation that the scenario declares, so it decides nothing. */
  excused?: true;
}

export function declaredFor({ violates, sometimesViolates }: Scenario, name: string): Declared {
  if (violates.includes(name)) return "violated";
  return sometimesViolates.includes(name) ? "either" : "held";
}

/** Work that was cut short, or that could not be done. */
export const UNKNOWN: Outcome = { verdict: "inconclusive" };

function statusOfOne({ verdict, declared = "held", excused }: Outcome): Status {
  if (excused) return "ok";
  if (verdict === "inconclusive") return "inconclusive";
  // One run may go either way under `sometimesViolates`, but a proof must find the counterexample.
  const contrary = { held: declared === "violated", violated: declared === "held", proved: declared !== "held" };
  return contrary[verdict] ? "failed" : "ok";
}

const worstOf = (statuses: readonly Status[]): Status =>
  (["failed", "inconclusive"] as const).find((status) => statuses.includes(status)) ?? "ok";

export const statusOf = (outcomes: readonly Outcome[]): Status => worstOf(outcomes.map(statusOfOne));

/** The two fields that every result has. */
export function conclusionOf(outcomes: readonly Outcome[]): { ok: boolean; status: Status } {
  const status = statusOf(outcomes);
  return { ok: status === "ok", status };
}

/** Of a batch of results. One that was interrupted is never ok. */
export const worstStatus = (results: readonly { status: Status }[], interrupted = false): Status =>
  worstOf([...results.map(({ status }) => status), ...(interrupted ? [statusOf([UNKNOWN])] : [])]);
