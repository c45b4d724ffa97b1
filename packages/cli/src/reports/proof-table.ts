import {
  type ChoiceKind,
  counted,
  type DecisiveChoice,
  type ExpectationProof,
  groupBy,
  listed,
  type ProofResult,
  statusOf,
} from "@simsched/core/internal";
import { shellWord } from "../command-line.ts";
import { noticeNotes } from "./notice-words.ts";
import { type Cell, NO_LONGER_VIOLATED, type ResultTable } from "./result-table.ts";
import { formatSeconds } from "./text/time.ts";

export interface ProofView extends ProofResult {
  /** The words that name its scenario on a command line. */
  input: string;
}

export const replayCommand = ({ input, variant }: ProofView, token: string): string =>
  `simsched run ${input} --variant ${shellWord(variant)} --replay ${token}`;

const WHAT_VARIES: Record<ChoiceKind, string> = {
  race: "which component acts first",
  retry: "when a retry fires",
  queue: "the order of waiting pods",
  node: "ties between nodes",
  preemption: "ties between preemptions",
  deletion: "which equal pod is deleted",
  "policy-order": "the order of policies",
  expander: "ties between node groups",
  time: "times within their ranges",
  delay: "slow pods",
  tie: "other arbitrary orders",
};

export function describeChoice({ at, kind, subject, chosen, instead }: DecisiveChoice): string {
  const when = `At ${formatSeconds(at)}`;
  if (kind === "queue")
    return `${when}, the ${subject} took ${chosen} next; had it taken ${instead}, it would have held.`;
  if (kind === "race") return `${when}, ${chosen} acted next; had ${instead} gone first, it would have held.`;
  if (kind === "time" || kind === "delay")
    return `Chance made ${subject} ${chosen}; with ${instead} it would have held.`;
  return `${when}, chance (${WHAT_VARIES[kind]}) gave ${chosen} for ${subject}; with ${instead} it would have held.`;
}

export const describeDelays = (delays: readonly string[]): string =>
  `It takes slow pods: ${listed(delays)}. If they are never that slow, give their times in podStartup, podShutdown or the simsched/ annotations.`;

/** A certificate has answered all that was asked, so it does not matter whether the search finished. */
export const isCertified = ({ expectations }: ProofResult): boolean =>
  expectations.every(({ method }) => method === "certificate");

export const isUnfinished = (proof: ProofResult): boolean => !proof.complete && !isCertified(proof);

const TIMINGS = { any: ", at any timing", slow: ", also with slow pods", stated: ", at the stated times" };

/** A certificate's argument, or else why there is none and where the search got lost. */
export function reasoningOf({ certificate, hardest, expectations }: ProofResult): [label: string, text: string][] {
  const open = expectations.filter(({ verdict, noCertificate }) => verdict === "inconclusive" && noCertificate);
  const hard = hardest?.workloads.length
    ? `Most of the branching is among ${listed(hardest.workloads, 8)}${hardest.nodes.length > 0 ? `, on ${listed(hardest.nodes, 8)}` : ""}.`
    : undefined;
  return [
    ...(certificate ? [["by counting", certificate.argument.join(" ")] as [string, string]] : []),
    ...[...groupBy(open, ({ noCertificate }) => noCertificate)].map(([why, own]): [string, string] => [
      "no certificate",
      `${listed(own.map(({ name }) => name))}: ${why}.`,
    ]),
    ...(hard ? [["hard to search", hard] as [string, string]] : []),
  ];
}

export function extentOf(proof: ProofResult): string {
  const { explored, complete, endingCount } = proof;
  if (!complete && isCertified(proof)) return "no search needed";
  return `${complete ? "all" : "unfinished after"} ${counted(explored, "state")}, ${counted(endingCount, "ending")}`;
}

export function scopeOf(proofs: readonly ProofResult[]): string[] {
  const varied = [...new Set(proofs.flatMap((proof) => proof.varied))].map((kind) => WHAT_VARIES[kind]);
  const heldFixed = [...new Set(proofs.flatMap((proof) => proof.heldFixed))];
  const sampled = [...new Set(proofs.flatMap((proof) => proof.sampled))];
  return [
    `Varied: ${varied.join("; ") || "nothing is left to chance"}.`,
    `Held fixed: the timeline; ${heldFixed.join("; ")}.`,
    ...(sampled.length > 0 ? [`Only sampled: ${sampled.join("; ")}.`] : []),
  ];
}

export function proofCell(proof: ExpectationProof): Cell {
  const { name, verdict, declared, excused, location } = proof;
  const surprise = verdict === "proved" && declared !== "held" && !excused ? NO_LONGER_VIOLATED : "";
  return {
    name,
    verdict,
    status: statusOf([proof]),
    isMet: verdict === "proved",
    detail: proof.detail + (proof.timings ? TIMINGS[proof.timings] : "") + surprise,
    location,
  };
}

/** From the proofs of one scenario's variants. */
export function proofTable(proofs: readonly ProofView[]): ResultTable {
  const withReplay = (view: ProofView, proof: ExpectationProof) => {
    const cell = proofCell(proof);
    const slow = proof.delays ? `, if ${listed(proof.delays)}` : "";
    return proof.replay ? { ...cell, detail: cell.detail + slow, command: replayCommand(view, proof.replay) } : cell;
  };
  const rows = proofs.map((proof) => {
    const { variant, status, expectations, explored, complete, endingCount } = proof;
    const figure = (count: number) => (complete ? `${count}` : isCertified(proof) ? "-" : `${count}+`);
    const figures = { states: figure(explored), endings: figure(endingCount) };
    return { variant, status, cells: expectations.map((own) => withReplay(proof, own)), figures };
  });
  const reasoning = proofs.flatMap((proof) =>
    reasoningOf(proof).map(([label, text]) => `${proof.variant}, ${label}: ${text}`),
  );
  return { scenario: proofs[0]!.scenario, rows, notes: [...reasoning, ...noticeNotes(proofs), ...scopeOf(proofs)] };
}
