// Why a drain does not finish.

import { isReady } from "../../api/conditions.ts";
import { isTerminating } from "../../api/pod/state.ts";
import { nameOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { PodDisruptionBudget } from "../../api/shapes/cluster.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Blocker } from "../../engine/blocker.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { StandingRefusal } from "../../engine/refused-requests.ts";
import { refusalsOf, refusalText } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import { counted, listed } from "../../support/phrases.ts";
import { isHeldByFinalizers } from "../finalizers/held.ts";
import { hasKubelet } from "../nodes/liveness.ts";
import { type BudgetStatus, needsScale, unscalableOwner } from "./budgets.ts";
import { drains, podsLeftOn, refusedEvictions } from "./drain-state.ts";
import { budgetsGuarding, evictionRefusal } from "./eviction.ts";

type Explanation = Pick<Blocker, "summary" | "details" | "rules" | "kinds" | "fields">;

const KIND = "PodDisruptionBudget";
const NODE_DOWN = "node down";
const FINALIZERS = "finalizers";
const REFUSED = "refused";

function refusalAgainst(world: World, pod: Pod): StandingRefusal | undefined {
  const ref = refOf(pod);
  if (isTerminating(pod)) return refusalsOf(world, ref)[0];
  const refusal = refusedEvictions.get(world, ref);
  return refusal && { what: `The eviction of ${ref}`, refusal };
}

function arithmeticOf(world: World, budget: PodDisruptionBudget, field: "minAvailable" | "maxUnavailable"): string {
  const { expectedPods, desiredHealthy, currentHealthy } = budget.status as BudgetStatus;
  const limit = budget.spec[field];
  const unscalable = unscalableOwner(world, budget);
  if (limit === undefined) return "it sets neither minAvailable nor maxUnavailable, and so allows nothing";
  if (unscalable) return `${field} ${limit} needs a replica count, and ${unscalable} has none`;
  if (expectedPods === 0) return `${field} ${limit} needs a replica count, and no controller of its pods wants any`;
  const rule = `${field} ${limit}${needsScale(budget) ? ` of ${expectedPods}` : ""}`;
  const spare = currentHealthy === desiredHealthy ? ", so none can be spared" : "";
  return `${rule} needs ${desiredHealthy} Ready, and ${currentHealthy} ${currentHealthy === 1 ? "is" : "are"}${spare}`;
}

function explainBudget(world: World, ref: Ref, pods: readonly Pod[], lead: string): Explanation {
  const budget = world.store.get<PodDisruptionBudget>(ref)!;
  const { expectedPods, desiredHealthy } = budget.status as BudgetStatus;
  const field = budget.spec.maxUnavailable === undefined ? "minAvailable" : "maxUnavailable";
  const details: string[][] = [];
  const rules = [KIND];
  if (expectedPods > 0 && desiredHealthy >= expectedPods)
    details.push(["It allows no eviction even when every pod is Ready."]);
  if (pods.some((pod) => !isReady(pod))) {
    details.push(["It holds pods that are not Ready too, unless unhealthyPodEvictionPolicy is AlwaysAllow."]);
    rules.push("unhealthyPodEvictionPolicy");
  }
  const kind = pods.some(isReady) ? KIND : "UnhealthyPodEvictionPolicy";
  const summary = `${lead} ${ref} allows no eviction: ${arithmeticOf(world, budget, field)}.`;
  return { summary, details, rules, kinds: [kind], fields: [{ object: ref, path: ["spec", field] }] };
}

function explain(world: World, node: Ref, obstacle: string, pods: readonly Pod[]): Explanation {
  const lead = `The drain of ${nameOfRef(node)} waits for ${counted(pods.length, "pod")}.`;
  if (obstacle === REFUSED) {
    const { what, refusal } = refusalAgainst(world, pods[0]!)!;
    const { rule, kind, fields } = refusal;
    // What stands against a terminating pod is told in full by its own blocker.
    if (isTerminating(pods[0]!))
      return { summary: `${lead} ${what} is refused by ${rule}.`, rules: [rule], kinds: [kind] };
    const drain = drains.get(world, node);
    const isByKubectl = drain !== undefined && !drain.retries;
    const details = isByKubectl ? [["kubectl drain does not ask again after such an error."]] : [];
    return { summary: `${lead} ${refusalText(what, refusal)}`, details, rules: [rule], kinds: [kind], fields };
  }
  if (obstacle === NODE_DOWN) {
    return {
      summary: `${lead} The node is down, so no kubelet confirms a deletion.`,
      rules: ["NodeNotReady"],
      kinds: ["NodeNotReady"],
    };
  }
  if (obstacle === FINALIZERS) {
    const names = [...new Set(pods.flatMap(({ metadata }) => metadata.finalizers!))];
    return {
      summary: `${lead} Nothing removes the finalizer ${listed(names)}.`,
      rules: [FINALIZERS],
      kinds: ["Finalizers"],
    };
  }
  const budgets = obstacle.split(" ");
  if (budgets.length === 1) return explainBudget(world, obstacle, pods, lead);
  return {
    summary: `${lead} ${listed(budgets)} overlap, and a pod under more than one budget can never be evicted.`,
    rules: [KIND],
    kinds: [KIND],
    fields: budgets.map((object) => ({ object, path: ["spec", "selector"] })),
  };
}

/** The budgets in the pod's way, a refusal, its finalizers or its dead node; undefined while it is on its way out. */
function obstacleOf(world: World, pod: Pod): string | undefined {
  if (refusalAgainst(world, pod)) return REFUSED;
  if (isHeldByFinalizers(pod)) return FINALIZERS;
  if (isTerminating(pod)) return hasKubelet(world, refOf(pod), pod.spec.nodeName!) ? undefined : NODE_DOWN;
  return evictionRefusal(world, pod) && budgetsGuarding(world, pod).toSorted().join(" ");
}

export function blockersOfDrain(world: World, node: Ref, left: readonly Pod[]): Blocker[] {
  return [...groupBy(left, (pod) => obstacleOf(world, pod))].flatMap(([obstacle, held]) =>
    [...groupBy(obstacle === undefined ? [] : held, (pod) => workloadOf(world.store, pod))].map(
      ([workload, pods]): Blocker => {
        const explanation = explain(world, node, obstacle!, pods);
        return { workload, problem: "drainBlocked", node, pods: pods.map(refOf), ...explanation };
      },
    ),
  );
}

export const drainBlockers = (world: World): Blocker[] =>
  drains.rows(world).flatMap(([node]) => blockersOfDrain(world, node, podsLeftOn(world, node)));
