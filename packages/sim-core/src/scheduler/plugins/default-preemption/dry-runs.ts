// Whom preemption would evict from a node, remembered while that node and the budgets of its pods stay as they are.

import type { PodDisruptionBudget } from "../../../api/shapes/cluster.ts";
import { contentId } from "../../cache/content-id.ts";
import type { Rejection } from "../../framework/filter.ts";
import type { Diagnosis } from "../../framework/plugin.ts";
import type { Candidate } from "./victims.ts";
import { covers, lowerPriorityPodsOn, selectVictims } from "./victims.ts";

/** Gives the victims on that node, or why evicting would not do. */
export type DryRunner = (slot: number) => Candidate | Rejection;

const dryRuns = new WeakMap<
  object,
  { result: Candidate | Rejection; selectors: number; budgets: PodDisruptionBudget[] }
>();

export function dryRunner({ filters, statusOn }: Diagnosis): DryRunner {
  const all = filters.context.store.list<PodDisruptionBudget>("PodDisruptionBudget");
  const current = new Set(all);
  const selectors = contentId(all.map(({ metadata, spec }) => `${metadata.namespace} ${contentId(spec.selector)}`));
  return (slot) => {
    const known = dryRuns.get(statusOn(slot));
    if (known?.selectors === selectors && known.budgets.every((budget) => current.has(budget))) return known.result;
    const pods = lowerPriorityPodsOn(filters, slot);
    const budgets = all.filter((budget) => pods.some((other) => covers(budget, other)));
    const result = selectVictims(filters, slot, pods, budgets);
    dryRuns.set(statusOn(slot), { result, selectors, budgets });
    return result;
  };
}
