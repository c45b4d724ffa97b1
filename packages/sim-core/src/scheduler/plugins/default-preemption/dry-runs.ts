// Whom preemption would evict from a node, remembered while that node and the budgets of its pods stay as they are.

import type { PodDisruptionBudget } from "../../../api/shapes/cluster.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { groupBy } from "../../../support/collections.ts";
import type { PodInfo } from "../../cache/scheduler-cache.ts";
import { isRejection } from "../../framework/node-answers.ts";
import type { Diagnosis } from "../../framework/plugin.ts";
import type { RejectionCounts } from "../../framework/rejection-counts.ts";
import type { Candidate } from "./victims.ts";
import { covers, lowerPriorityPodsOn, NO_VICTIMS, selectVictims } from "./victims.ts";

/** A node that would take the pod without those of lower priority. */
interface Opening {
  latest?: { candidate: Candidate; budgets: PodDisruptionBudget[]; version: number | undefined };
}

export interface DryRuns {
  /** Why evicting would not do, where it would not. */
  tally: RejectionCounts;
  candidateOn(slot: number): Candidate | undefined;
}

const BUDGET = "PodDisruptionBudget";

export function budgetsOver(store: StoreReader, pods: readonly PodInfo[]): PodDisruptionBudget[] {
  return [...groupBy(pods, ({ group }) => group.namespace)].flatMap(([namespace, own]) =>
    store.listIn<PodDisruptionBudget>(BUDGET, namespace).filter((budget) => own.some((pod) => covers(budget, pod))),
  );
}

/** Budgets decide who the victims are, but not whether there can be any, so only a candidate has to look at them. */
export function dryRunsFor({ filters, askPotentialNodes }: Diagnosis): DryRuns {
  const { cache, priority, store } = filters.context;
  const { tally, answers } = askPotentialNodes<Opening>("preemption", (slot) => {
    const lesser = cache.podsOnNode[slot]!.filter((other) => other.priority < priority);
    return lesser.length === 0 ? NO_VICTIMS : (filters.withPods(lesser, slot, -1, () => filters.check(slot)) ?? {});
  });
  const version = store.versionOf(BUDGET);
  function candidateOn(slot: number): Candidate | undefined {
    const opening = answers[slot]!;
    if (isRejection(opening)) return undefined;
    const { latest } = opening;
    if (latest && latest.version === version) return latest.candidate;
    const pods = lowerPriorityPodsOn(filters, slot);
    const budgets = budgetsOver(store, pods);
    const isSame = latest?.budgets.length === budgets.length && budgets.every((one, at) => one === latest.budgets[at]);
    const candidate = isSame ? latest.candidate : selectVictims(filters, slot, pods, budgets);
    opening.latest = { candidate, budgets, version };
    return candidate;
  }
  return { tally, candidateOn };
}
