// Which findings one side has and the other lacks, however chance falls on that other side.

import { traitsOf } from "../../api/workload.ts";
import { groupBy } from "../../support/collections.ts";
import { once } from "../../support/memo.ts";
import { keysAccepting, signatureKey } from "../drill/baseline.ts";
import type { PlannedDisruption } from "../drill/plan.ts";
import { worstFirst } from "../drill/result.ts";
import type { Reach } from "./reach.ts";
import type { DiffFinding } from "./result.ts";
import type { Side } from "./side.ts";
import { spareRoomIn } from "./spare-room.ts";

/** Where a disruption leaves this many workloads without room, which ones they are is a matter of chance. */
const SHORTAGE = 10;

/** The moves whose outcome the change can alter. */
export function movesWithin({ restarted, disrupted, movesRoom }: Reach, side: Side): PlannedDisruption[] {
  if (restarted.size + disrupted.size === 0) return [];
  const hasSpareRoom = once(() => spareRoomIn(side.world.store));
  const nodes = new Set([...disrupted].flatMap((workload) => side.nodesOf(workload)));
  return side
    .moves()
    .filter(
      (move) =>
        move.rollouts.some((workload) => restarted.has(workload) || disrupted.has(workload)) ||
        move.nodes.some((node) => nodes.has(node)) ||
        (movesRoom && !hasSpareRoom()(move)),
    );
}

/** The same problem from the same kind of disruption, with nothing new in its way. */
export function isAmong(finding: DiffFinding, others: readonly DiffFinding[]): boolean {
  const keys = keysAccepting(finding.signature);
  const alike = others.filter(
    ({ signature }) => signature.workload === finding.signature.workload && keys.includes(signatureKey(signature)),
  );
  return alike.length > 0 && finding.rules.every((rule) => alike.some(({ rules }) => rules.includes(rule)));
}

function occursOn(side: Side, finding: DiffFinding): boolean {
  const nodes = side.nodesOf(finding.workload);
  const ofKind = side.moves().filter(({ kind }) => kind === finding.signature.on);
  const same = ofKind.filter(({ name }) => name === finding.trial);
  const atHome = ofKind.filter((move) => move.nodes.some((node) => nodes.includes(node)));
  return [...same, ...atHome].some((move) => isAmong(finding, side.play(move).findings));
}

/** The later sides are played only while some finding is still unmatched. */
export const lackedBy = (sides: readonly (() => Side)[], findings: readonly DiffFinding[]): DiffFinding[] =>
  findings.filter((finding) => !sides.some((side) => occursOn(side(), finding)));

const lacksRoom = ({ causes }: DiffFinding) => causes.some(({ problem }) => problem === "stranded");

/** The change has only drawn other lots, in a disruption that the other side is far from having the room for. */
export function isPartOfShortage(finding: DiffFinding, other: Side, { changed }: Reach): boolean {
  const move = other.moves().find(({ name }) => name === finding.trial);
  if (!move || changed.size === 0 || changed.has(finding.workload) || !lacksRoom(finding)) return false;
  const stranded = other
    .play(move)
    .findings.filter(({ problem, rules }) => problem === "stranded" && rules.includes("NodeResourcesFit"));
  return stranded.length >= SHORTAGE;
}

/** One replica is down while it moves, and a pod that cannot be replaced elsewhere waits for its dead node. */
export function isTrueOfEveryCluster({ workload, lasting, desired, signature, causes }: DiffFinding): boolean {
  if (!lasting) return desired <= 1;
  const waitsForItsNode =
    traitsOf(workload)?.hasStableNames &&
    !causes.some(({ problem }) => problem === "stranded" || problem === "refused");
  return signature.on.startsWith("fail ") && waitsForItsNode === true;
}

/** The worst finding of each signature, from the findings of each sample. */
export function distinct(
  samples: readonly (readonly DiffFinding[])[],
  kept = (all: DiffFinding[]) => all,
): DiffFinding[] {
  const keyOf = ({ signature }: DiffFinding) => signatureKey(signature);
  const keysBySample = samples.map((findings) => new Set(findings.map(keyOf)));
  const forms = groupBy(samples.flat().sort(worstFirst), (finding) => `${keyOf(finding)}\n${finding.rules}`);
  const firsts = kept([...forms.values()].map((same) => same[0]!));
  return [...groupBy(firsts, keyOf)].map(([key, [worst]]) =>
    keysBySample.every((keys) => keys.has(key)) ? worst! : { ...worst!, byChance: true },
  );
}
