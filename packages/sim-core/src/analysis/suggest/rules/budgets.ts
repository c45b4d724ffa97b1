// Changes to PodDisruptionBudgets.

import { kindOfRef, nameOfRef, type Ref, refOf } from "../../../api/ref.ts";
import { scalesAndRollsOut } from "../../../api/scale.ts";
import type { PodDisruptionBudget } from "../../../api/shapes/cluster.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { unscalableOwner } from "../../../controllers/disruption/budgets.ts";
import { budgetsGuarding } from "../../../controllers/disruption/eviction.ts";
import { JOB_NAME_LABEL } from "../../../controllers/job/job-pods.ts";
import { workloadOf } from "../../../engine/ownership.ts";
import { deepEqual, valueAt } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { type ProposedChange, patching } from "../change.ts";
import { type Cause, type Incident, objectsBehind } from "../incident.ts";
import { namesOf } from "./rollout.ts";

const KIND = "PodDisruptionBudget";

const budgetsBehind = (cause: Cause): Ref[] => objectsBehind(cause, KIND);

/** For a budget that counts pods which are not the waiting workload's. */
function narrowing({ world, workload }: Cause, target: Ref): ProposedChange[] {
  const budget = world.store.get<PodDisruptionBudget>(target)!;
  const { selector } = budget.spec;
  const stranger = unscalableOwner(world, budget);
  if (stranger && kindOfRef(stranger) === "Job") {
    const matchExpressions = [...(selector?.matchExpressions ?? []), { key: JOB_NAME_LABEL, operator: "DoesNotExist" }];
    return patching(`Leave the pods of Jobs out of budget ${nameOfRef(target)}`, [
      { target, merge: { spec: { selector: { matchExpressions } } } },
    ]);
  }
  const own = valueAt(world.store.get(workload), ["spec", "selector"]);
  const selectsOthers = world.store
    .list<Pod>("Pod")
    .some((pod) => budgetsGuarding(world, pod).includes(target) && workloadOf(world.store, pod) !== workload);
  if (!own || !selectsOthers || deepEqual(own, selector)) return [];
  return patching(
    `Let budget ${nameOfRef(target)} select only the pods of ${nameOfRef(workload)}`,
    [{ target, json: [{ op: "replace", path: "/spec/selector", value: own }] }],
    "The other pods that it selects lose their budget.",
  );
}

const selectorChanges = (incident: Incident): ProposedChange[] =>
  incident.causes(KIND).flatMap((cause) => {
    const budgets = budgetsBehind(cause);
    if (budgets.length === 1) return narrowing(cause, budgets[0]!);
    return budgets.map((budget) => ({
      title: `Remove budget ${nameOfRef(budget)}, which overlaps another`,
      tradeOff: "Pods that only it selects lose their budget.",
      edits: { remove: [budget] },
    }));
  });

function allowanceChanges(incident: Incident): ProposedChange[] {
  const budgetsOf = (rule: string) => [...new Set(incident.causes(rule).flatMap(budgetsBehind))];
  const [spent, holdingUnready] = [budgetsOf("PodDisruptionBudget"), budgetsOf("unhealthyPodEvictionPolicy")];
  const unguarded = incident.workloadsViolating("available").filter(scalesAndRollsOut);
  const newBudgets = unguarded.map(({ metadata: { name, namespace }, spec: { selector } }) => ({
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name, namespace },
    spec: { selector, maxUnavailable: 1 },
  }));
  const isFree = newBudgets.every((budget) => !incident.world.store.get(refOf(budget)));
  return [
    ...patching(
      `Let budget ${listed(holdingUnready.map(nameOfRef))} give up pods that are not Ready`,
      holdingUnready.map((target) => ({ target, merge: { spec: { unhealthyPodEvictionPolicy: "AlwaysAllow" } } })),
    ),
    ...patching(
      `Let budget ${listed(spent.map(nameOfRef))} allow one pod to be down`,
      spent.map((target) => ({ target, merge: { spec: { minAvailable: null, maxUnavailable: 1 } } })),
      "One replica is down during a drain.",
    ),
    ...(newBudgets.length > 0 && isFree
      ? [{ title: `Give ${namesOf(unguarded)} a disruption budget`, edits: { objects: newBudgets } }]
      : []),
  ];
}

export const budgetChanges = (incident: Incident): ProposedChange[] => [
  ...selectorChanges(incident),
  ...allowanceChanges(incident),
];
