// Mutating policies run in no fixed order. This finds what all the orders can come to, by a search over the objects
// in between: orders that meet in the same object are followed once, and a policy that changes nothing is no step.

import type { KubeObject } from "../../api/shapes/meta.ts";
import { entryOf } from "../../support/collections.ts";
import { memoByIdentity } from "../../support/memo.ts";
import type { RuleFailure } from "../policies/denials.ts";
import type { Policy } from "../policies/policy.ts";
import { editBetween, isSameOutcome } from "./edits.ts";

/** One policy applied to one object. */
export interface PolicyStep {
  before: KubeObject;
  after: KubeObject;
  findings: readonly RuleFailure[];
  denied: boolean;
}

export type Apply = (policy: Policy, object: KubeObject) => PolicyStep;

export interface Orders {
  /** Per distinct outcome, the turns that had an effect in one order that leads to it. */
  outcomes: PolicyStep[][];
  /** The policies whose order matters, if it does. */
  racingPolicies: Policy[];
  /** `screened`: policies that did the same wherever they were tried were run in one order only. */
  coverage: "all" | "screened" | "partial";
}

/** With this many that change the object, the search has 64 states. */
const MOST_WRITERS = 6;
const MOST_STATES = 512;

const hasEffect = ({ before, after, denied }: PolicyStep) => denied || after !== before;
const effectOf = memoByIdentity(({ before, after, denied }: PolicyStep) =>
  denied ? "denied" : editBetween(before, after),
);

function isSameEnd(a: readonly PolicyStep[], b: readonly PolicyStep[], start: KubeObject): boolean {
  const [lastOfA, lastOfB] = [a.at(-1), b.at(-1)];
  if (lastOfA?.denied || lastOfB?.denied) return lastOfA?.denied === lastOfB?.denied;
  return isSameOutcome(lastOfA?.after ?? start, lastOfB?.after ?? start);
}

function inOrder(policies: readonly Policy[], start: KubeObject, apply: Apply): PolicyStep[] {
  let object = start;
  return policies.map((policy) => {
    const turn = apply(policy, object);
    object = turn.after;
    return turn;
  });
}

/** The policies that do something else after others than before them, and those that make them do so. */
function interacting(policies: readonly Policy[], start: KubeObject, apply: Apply): Policy[] {
  const effectOn = (object: KubeObject, policy: Policy) => effectOf(apply(policy, object));
  const swaying = (policy: Policy, object: KubeObject, others: readonly Policy[]) => {
    const effect = effectOn(object, policy);
    return others.filter((other) => other !== policy && effectOn(apply(other, object).after, policy) !== effect);
  };
  const forwards = inOrder(policies, start, apply);
  const backwards = inOrder(policies.toReversed(), start, apply).reverse();

  const found = new Set<Policy>();
  for (const [at, policy] of policies.entries()) {
    const alone = apply(policy, start);
    const isSteady = [forwards[at]!, backwards[at]!].every((turn) => effectOf(turn) === effectOf(alone));
    // One that is idle in all three places may still act in between: after one policy, and before another.
    if (isSteady && hasEffect(alone)) continue;
    const direct = swaying(policy, start, policies);
    const indirect = direct.flatMap((first) =>
      swaying(
        policy,
        apply(first, start).after,
        policies.filter((other) => other !== first),
      ),
    );
    if (!isSteady || direct.length > 0) for (const involved of [policy, ...direct, ...indirect]) found.add(involved);
  }
  return policies.filter((policy) => found.has(policy));
}

function everyOrder(policies: readonly Policy[], start: KubeObject, apply: Apply) {
  const outcomes: PolicyStep[][] = [];
  const visited = new Map<string, { object: KubeObject; idle: ReadonlySet<Policy> }[]>();
  let states = 0;

  /** An idle policy changed nothing at some point on the way here, so it may have had its turn there. */
  function visit(
    reached: KubeObject,
    waiting: readonly Policy[],
    wasIdle: ReadonlySet<Policy>,
    trail: PolicyStep[],
  ): void {
    const end = (turns: PolicyStep[]) =>
      outcomes.some((other) => isSameEnd(other, turns, start)) || outcomes.push(turns);
    if (trail.at(-1)?.denied) return void end(trail);
    const peers = entryOf(visited, waiting.map(({ ref }) => ref).join(), () => []);
    const alike = peers.filter(({ object }) => isSameOutcome(object, reached));
    const object = alike[0]?.object ?? reached;
    const turns = waiting.map((policy) => apply(policy, object));
    const idle = new Set(waiting.filter((policy, at) => wasIdle.has(policy) || !hasEffect(turns[at]!)));
    if (alike.some((peer) => [...idle].every((policy) => peer.idle.has(policy)))) return;
    if (++states > MOST_STATES && outcomes.length > 0) return;
    peers.push({ object, idle });
    for (const [at, turn] of turns.entries()) {
      if (hasEffect(turn)) visit(turn.after, waiting.toSpliced(at, 1), idle, [...trail, turn]);
    }
    if (idle.size === waiting.length) end(trail);
  }

  visit(start, policies, new Set(), []);
  return { outcomes, isComplete: states <= MOST_STATES };
}

export function searchOrders(policies: readonly Policy[], start: KubeObject, applyOnce: Apply): Orders {
  const known = new Map<KubeObject, Map<Policy, PolicyStep>>();
  const apply: Apply = (policy, object) =>
    entryOf(
      entryOf(known, object, () => new Map()),
      policy,
      () => applyOnce(policy, object),
    );

  const writers = policies.filter((policy) => hasEffect(apply(policy, start)));
  if (writers.length === 0) return { outcomes: [[]], racingPolicies: [], coverage: "all" };
  const searched = writers.length > MOST_WRITERS ? interacting(policies, start, apply) : policies;
  const free = policies.filter((policy) => !searched.includes(policy));
  const opening = inOrder(free, start, apply).filter(hasEffect);
  const denial = opening.findIndex(({ denied }) => denied);
  if (denial >= 0) return { outcomes: [opening.slice(0, denial + 1)], racingPolicies: [], coverage: "all" };

  const { outcomes, isComplete } = everyOrder(searched, opening.at(-1)?.after ?? start, apply);
  const racingPolicies = outcomes.length > 1 ? interacting(policies, start, apply) : [];
  return {
    outcomes: outcomes.map((turns) => [...opening, ...turns]),
    racingPolicies: outcomes.length > 1 && racingPolicies.length === 0 ? writers : racingPolicies,
    coverage: isComplete ? (free.length > 0 ? "screened" : "all") : "partial",
  };
}
