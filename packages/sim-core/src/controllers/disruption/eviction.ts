// The eviction API: a delete that asks the pod's disruption budget first.

import type { Refusal } from "../../api/admission.ts";
import { isReady } from "../../api/conditions.ts";
import { isActive } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import { refOf } from "../../api/ref.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { type DeleteOptions, deleteAdmitted } from "../../engine/api.ts";
import type { FailedRequest } from "../../engine/retry.ts";
import { reviewEviction } from "../../engine/subresources.ts";
import type { World } from "../../engine/world.ts";
import { budgetsCovering } from "./budget-index.ts";
import { doubtUnknownScales, syncBudget } from "./budgets.ts";

export type Eviction =
  | { evicted: true }
  | ({ evicted: false; message: string /** By admission, not by a budget. */; refusal?: Refusal } & FailedRequest);

const OVER_BUDGET = "Cannot evict pod as it would violate the pod's disruption budget.";
const OVERLAPPING = "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.";

/** The budgets that have a say. A pod that has not started, has finished or is already leaving is under none. */
export const budgetsGuarding = (world: World, pod: Pod): readonly Ref[] =>
  isActive(pod) && pod.status.phase !== "Pending" ? budgetsCovering(world, pod) : [];

function allows({ spec, status = {} }: PodDisruptionBudget, pod: Pod): boolean {
  const { currentHealthy = 0, desiredHealthy = 0, disruptionsAllowed = 0 } = status;
  if (disruptionsAllowed > 0) return true;
  if (isReady(pod)) return false;
  return spec.unhealthyPodEvictionPolicy === "AlwaysAllow" || (desiredHealthy > 0 && currentHealthy >= desiredHealthy);
}

/** What the API would answer by the budgets' stored status; undefined if it would evict. Changes nothing. */
export function evictionRefusal(world: World, pod: Pod): string | undefined {
  const [budget, another] = budgetsGuarding(world, pod);
  if (another) return OVERLAPPING;
  return budget === undefined || allows(world.store.get<PodDisruptionBudget>(budget)!, pod) ? undefined : OVER_BUDGET;
}

type EvictionOptions = Pick<DeleteOptions, "gracePeriodSeconds" | "requester">;

/** A pod that is gone or already leaving counts as evicted. Budgets are up to date again when this returns. */
export function evictPod(world: World, ref: Ref, options: EvictionOptions = {}): Eviction {
  const pod = world.store.get<Pod>(ref);
  if (!pod) return { evicted: true };
  const refusal = reviewEviction(world, pod, options.requester);
  return refusal ? { ...refusal, evicted: false, refusal } : evictAdmitted(world, pod, options);
}

export function evictAdmitted(world: World, pod: Pod, { gracePeriodSeconds }: EvictionOptions): Eviction {
  const ref = refOf(pod);
  const guards = budgetsGuarding(world, pod);
  for (const budget of guards) syncBudget(world, budget);
  const message = evictionRefusal(world, pod);
  // Whatever happens to a Ready pod shows in its budget's status.
  if (message) return { evicted: false, message, waitsOn: isReady(pod) ? guards : [...guards, ref] };

  for (const budget of guards) doubtUnknownScales(world, budget, ref);
  const disruption = { reason: "EvictionByEvictionAPI", message: "Eviction API: evicting" } as const;
  deleteAdmitted(world, ref, isActive(pod) ? { disruption, gracePeriodSeconds } : {});
  for (const budget of budgetsCovering(world, pod)) syncBudget(world, budget);
  return { evicted: true };
}
