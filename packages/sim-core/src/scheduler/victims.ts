// Which pods of one node must go for a more important pod to fit there.

import { matchesSelector } from "../api/selector.ts";
import type { PodDisruptionBudget } from "../api/shapes/cluster.ts";
import { sumOf } from "../support/collections.ts";
import { compareText } from "../support/json.ts";
import type { PodInfo } from "./cluster/cluster.ts";
import type { Fitting } from "./fitting.ts";
import { type Rejection, unresolvable } from "./plugin.ts";

export interface Candidate {
  slot: number;
  /** The most important first. */
  victims: PodInfo[];
  /** How many of them a disruption budget would have protected. */
  violations: number;
  /** The sum of their priorities, each raised so that even a negative one counts. */
  harm: number;
}

export const NO_VICTIMS = unresolvable("DefaultPreemption", "No preemption victims found for incoming pod");

/** A pod that has not started counts as starting now, later than any timestamp. */
export const startOf = ({ pod }: PodInfo): string => pod.status.startTime ?? "now";

export const byImportance = (a: PodInfo, b: PodInfo): number =>
  b.priority - a.priority || compareText(startOf(a), startOf(b));

export function covers({ metadata, spec: { selector } }: PodDisruptionBudget, { group }: PodInfo): boolean {
  if (metadata.namespace !== group.namespace || !matchesSelector(selector, group.labels)) return false;
  // Unlike the eviction API, preemption takes an empty selector to mean no pod.
  const requirements = Object.keys(selector!.matchLabels ?? {}).length + (selector!.matchExpressions?.length ?? 0);
  return requirements > 0 && Object.keys(group.labels ?? {}).length > 0;
}

/** Those that are left when each budget's allowance has gone to the pods before them. */
function protectedAmong(pods: readonly PodInfo[], budgets: readonly PodDisruptionBudget[]): Set<PodInfo> {
  const guarded = new Set<PodInfo>();
  for (const budget of budgets) {
    const members = pods.filter((pod) => covers(budget, pod));
    for (const pod of members.slice(Math.max(0, budget.status?.disruptionsAllowed ?? 0))) guarded.add(pod);
  }
  return guarded;
}

/** The node's pods of lower priority, the most important first. Equals are in an order that their names do not set. */
export function lesserPodsOn({ subject: { cluster, priority } }: Fitting, slot: number): PodInfo[] {
  const ownerOf = ({ pod: { metadata } }: PodInfo) => `${metadata.namespace}/${metadata.generateName ?? metadata.name}`;
  return cluster.residents[slot]!.filter((other) => other.priority < priority).sort(
    (a, b) =>
      byImportance(a, b) ||
      compareText(ownerOf(a), ownerOf(b)) ||
      compareText(a.pod.metadata.name, b.pod.metadata.name),
  );
}

/** Takes all the lesser pods away, then gives back each that still leaves room: protected ones first. */
export function selectVictims(
  fitting: Fitting,
  slot: number,
  lesser: readonly PodInfo[],
  budgets: readonly PodDisruptionBudget[],
): Candidate | Rejection {
  if (lesser.length === 0) return NO_VICTIMS;
  const guarded = protectedAmong(lesser, budgets);
  const inTurn = [...guarded].sort((a, b) => lesser.indexOf(a) - lesser.indexOf(b));
  inTurn.push(...lesser.filter((pod) => !guarded.has(pod)));
  const victims: PodInfo[] = [];

  function reprieveFrom(first: number): void {
    for (let position = first; position < inTurn.length; position++) {
      const pod = inTurn[position]!;
      const isSpared = fitting.supposing([pod], slot, 1, () => {
        if (fitting.check(slot)) return false;
        reprieveFrom(position + 1);
        return true;
      });
      if (isSpared) return;
      victims.push(pod);
    }
  }

  const rejection = fitting.supposing(lesser, slot, -1, () => fitting.check(slot) ?? void reprieveFrom(0));
  if (rejection) return rejection;
  const violations = victims.filter((pod) => guarded.has(pod)).length;
  const harm = sumOf(victims, ({ priority }) => priority + 2 ** 31);
  return { slot, victims: victims.sort(byImportance), violations, harm };
}
