import {
  type ChoiceKind,
  type DecisiveChoice,
  type ExpectationProof,
  listed,
  type ProofResult,
  statusOf,
} from "@simsched/core/internal";
import { noticeNotes } from "./notice-words.ts";
import type { Cell, ResultTable } from "./result-table.ts";
import { formatSeconds } from "./text/time.ts";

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
  const surprise =
    verdict === "proved" && declared !== "held" && !excused ? ", though the scenario says that it is violated" : "";
  return {
    name,
    verdict,
    status: statusOf([proof]),
    isMet: verdict === "proved",
    detail: proof.detail + surprise,
    location,
  };
}

/** From the proofs of one scenario's variants. */
export function proofTable(proofs: readonly ProofResult[]): ResultTable {
  const withReplay = (proof: ExpectationProof) => {
    const cell = proofCell(proof);
    const slow = proof.delays ? `, if ${listed(proof.delays)}` : "";
    return proof.replay ? { ...cell, detail: `${cell.detail}${slow} (--replay ${proof.replay})` } : cell;
  };
  const rows = proofs.map(({ variant, status, expectations, explored, complete, endingCount }) => ({
    variant,
    status,
    cells: expectations.map(withReplay),
    figures: { states: `${explored}${complete ? "" : "+"}`, endings: `${endingCount}${complete ? "" : "+"}` },
  }));
  return { scenario: proofs[0]!.scenario, rows, notes: [...noticeNotes(proofs), ...scopeOf(proofs)] };
}
