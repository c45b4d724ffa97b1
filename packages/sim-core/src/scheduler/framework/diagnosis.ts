// What each node says to a pod that fits nowhere, remembered for the pod's replicas while that node stays as it is.
// So a wave of preemptors examines each node once, and again only after one of them has changed it.

import { usesClaims } from "../../api/storage/claims.ts";
import { entryOf, sumOf } from "../../support/collections.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { nominatedNodeOf } from "../cache/assignment.ts";
import type { PodGroups } from "../cache/pod-groups.ts";
import { podSignature } from "../cache/pod-signature.ts";
import type { CycleState } from "./cycle-state.ts";
import { unresolvable } from "./filter.ts";
import { NodeAnswers, type Question } from "./node-answers.ts";
import type { Diagnosis } from "./plugin.ts";
import { addTo } from "./rejection-counts.ts";
import { slotsToFilter } from "./search.ts";

const NOT_NAMED = unresolvable("NodeAffinity", "node(s) didn't satisfy plugin(s) [NodeAffinity]");

/** What is kept for the pods of one signature, by who asks. */
interface Memory {
  basis: string;
  byAsker: Map<string, NodeAnswers<object>>;
}

/** Signatures times nodes. */
const MOST_CELLS = 1_000_000;

/** All forks of a cluster share their `PodGroups`. */
const memories = memoByIdentity((_: PodGroups) => new Map<string, Memory>());

/** A node's answer follows from the pod's signature, the filters' basis, and what the node's stamp stands for. */
function memoryFor({ context: { pod, cache }, basis }: CycleState): Memory["byAsker"] | undefined {
  if (basis === undefined || usesClaims(pod) || nominatedNodeOf(pod)) return undefined;
  const [bySignature, signature] = [memories(cache.podGroups), podSignature(pod)];
  if (bySignature.size * (cache.nodes.length + 100) > MOST_CELLS) bySignature.clear();
  if (bySignature.get(signature)?.basis !== basis) bySignature.set(signature, { basis, byAsker: new Map() });
  return bySignature.get(signature)!.byAsker;
}

export function diagnose(state: CycleState): Diagnosis {
  const { context, preFilterRejection, onlyNodes } = state;
  const { cache } = context;
  const slots = slotsToFilter(state);
  const memory = preFilterRejection || onlyNodes ? undefined : memoryFor(state);
  const askNodes = <Other extends object>(asker: string, ask: Question<Other>) =>
    memory
      ? (entryOf(memory, asker, () => new NodeAnswers()) as NodeAnswers<Other>).refresh(cache, ask)
      : NodeAnswers.among(slots, ask);
  const rejections = askNodes<never>("filters", (slot) => state.check(slot));
  const isPotential = (slot: number) => rejections.answers[slot]!.preemptionMayHelp;
  const tally = new Map(rejections.tally);
  const potentialCount = sumOf([...tally], ([{ preemptionMayHelp }, count]) => (preemptionMayHelp ? count : 0));
  addTo(tally, preFilterRejection ?? NOT_NAMED, cache.order.length - slots.length);
  return {
    filters: state,
    tally,
    potentialCount,
    potentialNodes: () => Array.from(slots.filter(isPotential)),
    askPotentialNodes: (asker, ask) => askNodes(asker, (slot) => (isPotential(slot) ? ask(slot) : undefined)),
  };
}
