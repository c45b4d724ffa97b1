// A scheduling attempt as an explanation gives it.

import type { Attempt } from "../../scheduler/explain/attempt.ts";
import { groupRows, type NodesAlike } from "../../scheduler/explain/near-misses.ts";
import { describeUnschedulable } from "../../scheduler/explain/unschedulable.ts";
import { countOf, sumOf } from "../../support/collections.ts";
import { formatPath } from "../../support/input-error.ts";
import { counted, listed } from "../../support/phrases.ts";

const MOST_GROUPS = 12;

export const totalOf = (scores: Record<string, number>): number => sumOf(Object.values(scores), (score) => score);

function whyThatNode({ node, scores, pod }: Attempt): string {
  const own = scores.get(node!);
  if (!own) {
    const wasPromised = pod.status.nominatedNodeName === node;
    return wasPromised ? `Preemption had made room for it on ${node}.` : `${node} is the only node that fits.`;
  }
  const others = [...scores].filter(([name]) => name !== node).sort(([, a], [, b]) => totalOf(b) - totalOf(a));
  const ties = countOf(others, ([, other]) => totalOf(other) === totalOf(own));
  if (ties > 0) return `${node} is drawn by chance from ${ties + 1} nodes that share the best score, ${totalOf(own)}.`;
  const [runnerUp, theirs] = others[0]!;
  const leads = Object.entries(own)
    .map(([plugin, score]) => ({ plugin, lead: score - theirs[plugin]! }))
    .filter(({ lead }) => lead > 0)
    .sort((a, b) => b.lead - a.lead);
  const through = listed(leads.map(({ plugin, lead }) => `${plugin} (+${lead})`));
  const among = counted(scores.size, "node");
  return `${node} scores best of ${among}: ${totalOf(own)} against ${totalOf(theirs)} for ${runnerUp}, through ${through}.`;
}

export function attemptFields(attempt: Attempt, groups: readonly NodesAlike[]) {
  const { node, feasible, scores, rejected, message, preemption, spread } = attempt;
  const rules = [...rejected].map(([name, obstacles]) => {
    return [
      name,
      obstacles.map(({ field, taint: _, namesOtherNodes: __, ...rule }) => ({
        ...rule,
        field: field && formatPath(field),
      })),
    ] as const;
  });
  return {
    summary: node ? whyThatNode(attempt) : describeUnschedulable(groups, spread).summary,
    node: node ?? null,
    feasible,
    scores: Object.fromEntries(scores),
    rejected: Object.fromEntries(rules),
    details: groupRows(groups, MOST_GROUPS),
    message: message ?? null,
    preemption: preemption
      ? { ...preemption, victims: preemption.victims.map((ref) => ref.slice("Pod/".length)) }
      : null,
    nodesWithoutVictims: attempt.nodesWithoutVictims,
    spread,
  };
}

export const withoutAttempt = (summary: string): ReturnType<typeof attemptFields> => ({
  summary,
  node: null,
  feasible: [],
  scores: {},
  rejected: {},
  details: [],
  message: null,
  preemption: null,
  nodesWithoutVictims: undefined,
  spread: [],
});
