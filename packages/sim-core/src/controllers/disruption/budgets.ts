// The disruption controller: keeps each PodDisruptionBudget's status true to its pods.

import { conditionOf } from "../../api/conditions.ts";
import { scaledValue } from "../../api/int-or-percent.ts";
import { pluralOf } from "../../api/kinds.ts";
import { controllerRefOf, kindOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { sumOf } from "../../support/collections.ts";
import { budgetsCovering, concernsBudgets, type HealthCounts, healthCountsOf, SELECTORS_KEY } from "./budget-index.ts";
import { replicasOf, scalabilityOf } from "./scale-subresource.ts";

const NAME = "disruption";

/** By budget: whether its status in a dump shows that the controllers of its pods have a scale subresource. */
const scalesInDump = new Table<boolean>("budget-scales-in-dump", { followsObject: true });

export type BudgetStatus = Required<Omit<NonNullable<PodDisruptionBudget["status"]>, "conditions">>;

/** Only a whole-number `minAvailable` can be checked without knowing how many pods there should be. */
export const needsScale = ({ spec }: PodDisruptionBudget): boolean =>
  spec.maxUnavailable !== undefined || typeof spec.minAvailable === "string";

/** The controller of covered pods that leaves the budget with no total to work from, if there is one. */
export function unscalableOwner(world: World, budget: PodDisruptionBudget): Ref | undefined {
  if (!needsScale(budget)) return undefined;
  const ref = refOf(budget);
  return [...healthCountsOf(world, ref).owners.keys()].find((owner) => {
    const known = scalabilityOf(world.store, owner);
    return known ? known.replicasPath === undefined : scalesInDump.get(world, ref) === false;
  });
}

function noteScalesInDump(world: World, ref: Ref, budget: PodDisruptionBudget): void {
  if (!needsScale(budget)) return;
  if (conditionOf(budget, "DisruptionAllowed")?.reason === "SyncFailed") scalesInDump.set(world, ref, false);
  else if (budget.status?.expectedPods) scalesInDump.set(world, ref, true);
}

/** The budget lets the pod go, but would not if some controller of its pods had no scale subresource. */
export function doubtUnknownScales(world: World, ref: Ref, pod: Ref): void {
  if (!needsScale(world.store.get<PodDisruptionBudget>(ref)!) || scalesInDump.get(world, ref)) return;
  for (const owner of healthCountsOf(world, ref).owners.keys()) {
    if (scalabilityOf(world.store, owner)) continue;
    const kind = kindOfRef(owner);
    giveNotice(world, {
      kind: "unmodelled",
      id: `scale-subresource/${kind}`,
      object: ref,
      impact: { effect: "delay", workload: pod },
      message: `${ref} allows no eviction unless a ${kind} has a scale subresource. Here it has one; include its CustomResourceDefinition to be sure.`,
    });
  }
}

function expectedScale(world: World, { owners }: HealthCounts): number {
  const scales = new Map<Ref, number>();
  for (const [ref, { active }] of owners) {
    const owner = world.store.get(ref);
    const above = owner?.kind === "ReplicaSet" ? controllerRefOf(owner) : undefined;
    const scaled = above?.startsWith("Deployment/") && world.store.get(above) ? above : ref;
    scales.set(scaled, replicasOf(world.store, scaled) ?? active);
  }
  return sumOf(scales.values(), (replicas) => replicas);
}

function statusOf(world: World, budget: PodDisruptionBudget): BudgetStatus {
  const tally = healthCountsOf(world, refOf(budget));
  const currentHealthy = tally.healthy;
  const { minAvailable, maxUnavailable } = budget.spec;
  if ((minAvailable ?? maxUnavailable) === undefined || unscalableOwner(world, budget)) {
    return { expectedPods: 0, currentHealthy, desiredHealthy: 0, disruptionsAllowed: 0 };
  }
  const expectedPods = needsScale(budget) ? expectedScale(world, tally) : tally.pods;
  const desiredHealthy =
    maxUnavailable === undefined
      ? scaledValue(minAvailable!, expectedPods, "up")
      : Math.max(0, expectedPods - scaledValue(maxUnavailable, expectedPods, "up"));
  const disruptionsAllowed = expectedPods > 0 ? Math.max(0, currentHealthy - desiredHealthy) : 0;
  return { expectedPods, currentHealthy, desiredHealthy, disruptionsAllowed };
}

/** Brings the status up to date now, for those who cannot wait for the end of their own step. */
export function syncBudget(world: World, ref: Ref): (PodDisruptionBudget & { status: BudgetStatus }) | undefined {
  const budget = world.store.get<PodDisruptionBudget>(ref);
  if (!budget) return undefined;
  const status = statusOf(world, budget);
  const synced = { ...budget, status };
  const fields = Object.keys(status) as (keyof BudgetStatus)[];
  if (fields.some((field) => budget.status?.[field] !== status[field])) {
    world.write(synced, ref);
    warnIfUnscalable(world, ref, budget);
  }
  return synced;
}

function warnIfUnscalable(world: World, ref: Ref, budget: PodDisruptionBudget): void {
  const unscalable = unscalableOwner(world, budget);
  if (unscalable) {
    const resource = scalabilityOf(world.store, unscalable)?.resource ?? pluralOf(kindOfRef(unscalable));
    const why = `${resource} does not implement the scale subresource`;
    const message = `Failed to calculate the number of expected pods: ${why}`;
    world.report({ type: "Warning", reason: "CalculateExpectedPodCountFailed", object: ref, message });
  }
}

function noteGuessedScales(world: World, ref: Ref): void {
  for (const [owner, { active }] of healthCountsOf(world, ref).owners) {
    if (active === 0 || replicasOf(world.store, owner) !== undefined) continue;

    const message = `The budget needs the scale of ${owner}, which is not in the input. It is assumed to be the number of its pods.`;
    giveNotice(world, { kind: "assumption", id: `budget-scale/${owner}`, object: ref, message });
  }
}

export const budgets: Component = {
  name: NAME,
  immediate: true,
  activatedBy: "PodDisruptionBudget",
  watches: {
    PodDisruptionBudget({ ref, before, after }: Change<PodDisruptionBudget>, world) {
      if (before?.spec === after?.spec) return;
      world.footprint?.writes.add(SELECTORS_KEY);
      if (after && world.isLoading) noteScalesInDump(world, ref, after);
      if (after) world.wake(NAME, ref);
    },
    Pod(change: Change<Pod>, world) {
      if (!concernsBudgets(change)) return;
      const { before, after, object } = change;
      for (const budget of budgetsCovering(world, object)) world.wake(NAME, budget);
      if (!before || !after || before.metadata.labels === after.metadata.labels) return;
      for (const budget of budgetsCovering(world, before)) world.wake(NAME, budget);
    },
  },
  step(ref, world) {
    const budget = syncBudget(world, ref);
    if (budget && needsScale(budget) && !unscalableOwner(world, budget)) noteGuessedScales(world, ref);
  },
};
