// What a scenario with no expectations is held to, in the form of an expectation's verdict.
import type { Judgement } from "../expectations/check.ts";
import type { RunResult } from "./result.ts";
import { unassumed, withDoubts } from "./verdicts.ts";

export const NOTHING_STUCK = "nothing-newly-stuck";

export function judgeNothingStuck({ status, ending, waits, loop }: RunResult): Judgement {
  if (status === "ok") return { verdict: "held", detail: `the run ends ${ending}` };
  const added = waits.filter(({ inInput }) => !inInput).map(({ workload, summary }) => `${workload}: ${summary}`);
  const detail = loop ? `${loop.writer} loops` : added.join(" ");
  if (status === "failed") return { verdict: "violated", detail };
  return { verdict: "inconclusive", detail: `the run ended while this still waited. ${detail}` };
}

/** Those of the run's expectations, or the one that stands in for them. */
export function verdictsOf(result: RunResult): readonly (Judgement & { name: string })[] {
  if (result.expectations.length > 0) return result.expectations;
  const ranAway = result.loop?.period === 0;
  return [{ name: NOTHING_STUCK, ...withDoubts(judgeNothingStuck(result), unassumed(result), ranAway) }];
}
