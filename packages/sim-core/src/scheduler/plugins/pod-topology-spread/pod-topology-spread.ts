import { isTerminating } from "../../../api/pod/state.ts";
import { matchesSelector } from "../../../api/selector.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { deepEqual } from "../../../support/json.ts";
import { counted } from "../../../support/phrases.ts";
import type { Obstacle, Rejection } from "../../framework/filter.ts";
import { obstacle, resolvable, unresolvable } from "../../framework/filter.ts";
import type { Plugin } from "../../framework/plugin.ts";
import { podsMatching } from "../../framework/read-keys.ts";
import { Skew } from "./skew.ts";
import { spreadRulesOf } from "./spread-rules.ts";
import { spreadScore } from "./spread-score.ts";

const NAME = "PodTopologySpread";
export const SKEWED = resolvable(NAME, "node(s) didn't match pod topology spread constraints");
const UNLABELLED = unresolvable(NAME, "node(s) didn't match pod topology spread constraints (missing required label)");

function check({ domains, counts, limit }: Skew, slot: number): Rejection | undefined {
  const domain = domains[slot]!;
  if (domain === 0) return UNLABELLED;
  return counts[domain]! > limit ? SKEWED : undefined;
}

function filterBatch({ domains, counts, limit }: Skew, slots: Int32Array, from: number, to: number): number {
  let end = from;
  for (let at = from; at < to; at++) {
    const domain = domains[slots[at]!]!;
    if (domain !== 0 && counts[domain]! <= limit) slots[end++] = slots[at]!;
  }
  return end;
}

function explain(skew: Skew, slot: number): Obstacle[] {
  const { position, constraint } = skew.rule;
  const field = position === undefined ? undefined : ["spec", "topologySpreadConstraints", position];
  const rejection = check(skew, slot);
  if (rejection === UNLABELLED) return [obstacle(rejection, `no label ${constraint.topologyKey} to spread by`, field)];
  if (!rejection) return [];
  const held = counted(skew.counts[skew.domains[slot]!]!, "matching pod");
  return [obstacle(rejection, `${held} by ${constraint.topologyKey}, and one more would exceed maxSkew`, field)];
}

/** A pod without constraints of its own was rejected by a default one, whose selector is not at hand. */
const countsFor = ({ metadata, spec: { topologySpreadConstraints: constraints } }: Pod, other: Pod) =>
  metadata.namespace === other.metadata.namespace &&
  (!constraints?.length ||
    constraints.some(({ labelSelector }) => matchesSelector(labelSelector, other.metadata.labels)));

export const podTopologySpread: Plugin = {
  name: NAME,
  needs: "a node that its spread constraints allow",
  preFilter(context) {
    const { hard } = spreadRulesOf(context);
    if (hard.length === 0) return undefined;
    const skews = hard.map((rule) => new Skew(context, rule));
    return {
      check(slot) {
        for (let position = 0; position < skews.length; position++) {
          const rejection = check(skews[position]!, slot);
          if (rejection) return rejection;
        }
        return undefined;
      },
      filterBatch: (slots, from, to) => skews.reduce((end, skew) => filterBatch(skew, slots, from, end), to),
      explain: (slot) => skews.flatMap((skew) => explain(skew, slot)),
      basis: () => skews.map((skew) => skew.basis).join(),
      update(other, slot, sign) {
        for (const skew of skews) skew.update(other, slot, sign);
      },
    };
  },
  score: spreadScore,
  kinds: ["Service"],
  reads({ context, isScored }) {
    const { hard, soft } = spreadRulesOf(context);
    return ["Service", ...(isScored ? [...hard, ...soft] : hard).map(({ selector }) => podsMatching(selector))];
  },
  queueingHints: {
    ownLabelsChanged: true,
    podArrived: countsFor,
    podLeft: countsFor,
    podChanged: (pod, before, after) =>
      !deepEqual(before.metadata.labels, after.metadata.labels) && (countsFor(pod, before) || countsFor(pod, after)),
    nodeChanged: (_pod, before, after) =>
      !deepEqual(before?.metadata.labels, after?.metadata.labels) ||
      !deepEqual(before?.spec.taints, after?.spec.taints),
  },
  flushHints: {
    podChanged: (pod, before, after) => isTerminating(before) !== isTerminating(after) && countsFor(pod, after),
    objectChanged: (pod, { kind }) => kind === "Service" && !pod.spec.topologySpreadConstraints?.length,
  },
};
