// Which pods of one node must go for a more important pod to fit there.

import { matchesSelector } from "../../../api/selector.ts";
import type { PodDisruptionBudget } from "../../../api/shapes/cluster.ts";
import { sumOf } from "../../../support/collections.ts";
import { compareText } from "../../../support/json.ts";
import type { PodInfo } from "../../cache/scheduler-cache.ts";
import { unresolvable } from "../../framework/filter.ts";
import type { Filters, Nomination } from "../../framework/plugin.ts";

export interface Candidate extends Nomination {
  /** The sum of their priorities, each raised so that even a negative one counts. */
  prioritySum: number;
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
  const protectedPods = new Set<PodInfo>();
  for (const budget of budgets) {
    const members = pods.filter((pod) => covers(budget, pod));
    for (const pod of members.slice(Math.max(0, budget.status?.disruptionsAllowed ?? 0))) protectedPods.add(pod);
  }
  return protectedPods;
}

/** The node's pods of lower priority, the most important first. Equals are in an order that their names do not set. */
export function lowerPriorityPodsOn({ context: { cache, priority } }: Filters, slot: number): PodInfo[] {
  const ownerOf = ({ pod: { metadata } }: PodInfo) => `${metadata.namespace}/${metadata.generateName ?? metadata.name}`;
  return cache.podsOnNode[slot]!.filter((other) => other.priority < priority).sort(
    (a, b) =>
      byImportance(a, b) ||
      compareText(ownerOf(a), ownerOf(b)) ||
      compareText(a.pod.metadata.name, b.pod.metadata.name),
  );
}

/** On a node that the pod fits without them. Takes all the lesser pods away, then gives back each that still leaves room: protected ones first. */
export function selectVictims(
  filters: Filters,
  slot: number,
  lowerPriority: readonly PodInfo[],
  budgets: readonly PodDisruptionBudget[],
): Candidate {
  const protectedPods = protectedAmong(lowerPriority, budgets);
  const inTurn = [...protectedPods].sort((a, b) => lowerPriority.indexOf(a) - lowerPriority.indexOf(b));
  inTurn.push(...lowerPriority.filter((pod) => !protectedPods.has(pod)));
  const victims: PodInfo[] = [];

  function reprieveFrom(first: number): void {
    for (let position = first; position < inTurn.length; position++) {
      const pod = inTurn[position]!;
      const isSpared = filters.withPods([pod], slot, 1, () => {
        if (filters.check(slot)) return false;
        reprieveFrom(position + 1);
        return true;
      });
      if (isSpared) return;
      victims.push(pod);
    }
  }

  filters.withPods(lowerPriority, slot, -1, () => reprieveFrom(0));
  const pdbViolations = victims.filter((pod) => protectedPods.has(pod)).length;
  const prioritySum = sumOf(victims, ({ priority }) => priority + 2 ** 31);
  return { slot, victims: victims.sort(byImportance), pdbViolations, prioritySum };
}
