// The message of a failed assertion: what is not as declared, why, and how to see it again.

import type { ExpectationProof, ProofResult } from "../analysis/prove/prove.ts";
import { idsOf } from "../simulation/judgement/doubts.ts";
import type { ExpectationResult, RunResult } from "../simulation/result/result.ts";
import { type Wait, withoutSummaries } from "../simulation/result/waits.ts";
import { statusOf } from "../simulation/verdict.ts";
import { formatLocation, formatPath, type SourceLocation } from "../support/input-error.ts";
import { counted } from "../support/phrases.ts";

interface Replaying {
  /** The command line cannot replay a run that has the caller's functions in it. */
  isExtended: boolean;
  commandLineInput?: readonly string[];
}

type Outcome = ExpectationResult | ExpectationProof;

const MOST_WAITS = 5;
const SAFE_IN_ANY_SHELL = /^[\w:./-]+$/;

const indented = (lines: readonly string[]) => lines.map((line) => `  ${line}`);
const at = (location?: SourceLocation) => (location ? ` (${formatLocation(location)})` : "");

const isUnexpected = (outcome: Outcome) => statusOf([outcome]) !== "ok";

function outcomeLine({ name, verdict, declared, detail, location }: Outcome): string {
  const list = declared === "violated" ? "violates" : "sometimesViolates";
  const finding = verdict === "held" || verdict === "proved" ? `holds, but ${list} lists it` : `is ${verdict}`;
  return `${name}${at(location)} ${finding}: ${detail}`;
}

function waitLines({ workload, summary, fields }: Wait): string[] {
  const sources = fields.map(({ path, setBy, location }) => {
    return `because of ${formatPath(path)}${setBy ? `, set by ${setBy.rule}` : ""}${at(location)}`;
  });
  return [`${workload} waits: ${summary}`, ...indented([...new Set(sources)])];
}

function doubtLines({ unmodelled }: Pick<RunResult, "unmodelled">): string[] {
  const decisive = unmodelled.filter(({ affects }) => affects.length > 0);
  const paste = `To go on without ${decisive.length > 1 ? "them" : "it"}: assume: ${JSON.stringify(idsOf(decisive))}`;
  return decisive.length > 0 ? [...decisive.map(({ id, message }) => `${id} is not modelled: ${message}`), paste] : [];
}

function replayLines(variant: string, flag: string, value: string | number, how: Replaying): string[] {
  const options = [`variant: ${JSON.stringify(variant)}`, `${flag}: ${JSON.stringify(value)}`];
  const call = `Replay: await run(scenario, { ${[...options, ...(how.isExtended ? ["...extensions"] : [])].join(", ")} })`;
  if (how.isExtended || !how.commandLineInput) return [call];
  const words = [...how.commandLineInput, "--variant", variant, `--${flag}`, String(value)];
  return words.every((word) => SAFE_IN_ANY_SHELL.test(word)) ? [call, `or: simsched run ${words.join(" ")}`] : [call];
}

export function runFailure(result: RunResult, replaying: Replaying): string {
  const { scenario, variant, seed, ending, expectations, loop } = result;
  const waits = result.waits.filter(({ inInput }) => !inInput);
  const told = waits.slice(0, MOST_WAITS).map(({ summary }) => summary);
  const lines = [
    ...expectations
      .filter(isUnexpected)
      .map((one) => outcomeLine({ ...one, detail: withoutSummaries(one.detail, told) })),
    ...waits.slice(0, MOST_WAITS).flatMap(waitLines),
    ...(waits.length > MOST_WAITS ? [`and ${counted(waits.length - MOST_WAITS, "more wait")}`] : []),
    ...(loop ? [`${loop.writer} loops`, ...indented(loop.evidence)] : []),
    ...doubtLines(result),
    ...replayLines(variant, "seed", seed, replaying),
  ];
  return [`${scenario}, variant ${variant}, seed ${seed}: not ok (ending: ${ending})`, ...indented(lines)].join("\n");
}

export function proofFailure(proof: ProofResult, replaying: Replaying): string {
  const { scenario, variant, explored, complete, expectations } = proof;
  const linesOf = ({ choice, replay }: ExpectationProof) => [
    ...(choice ? [`It depends on the ${choice.kind} at ${choice.at}s: ${choice.chosen}, not ${choice.instead}`] : []),
    ...(replay ? replayLines(variant, "replay", replay, replaying) : []),
  ];
  const lines = [
    ...expectations.filter(isUnexpected).flatMap((outcome) => [outcomeLine(outcome), ...indented(linesOf(outcome))]),
    ...doubtLines(proof),
    ...(complete ? [] : ["The search did not finish. Give it a larger budget."]),
  ];
  return [`${scenario}, variant ${variant}: not ok (${counted(explored, "state")})`, ...indented(lines)].join("\n");
}
