// Changes to the objects that ration: quotas and disruption budgets.
import { unitOf } from "../../../admission/quota/charges.ts";
import type { FieldOfObject } from "../../../api/admission.ts";
import { amountOf, quantityOf } from "../../../api/quantity.ts";
import { kindOfRef, nameOfRef, type Ref, refOf } from "../../../api/ref.ts";
import { scalesAndRollsOut } from "../../../api/scale.ts";
import type { ResourceQuota } from "../../../api/shapes/cluster.ts";
import { groupBy } from "../../../support/collections.ts";
import { listed } from "../../../support/phrases.ts";
import { type ProposedChange, patching } from "../change.ts";
import type { Cause, Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";

const fieldsOfKind = ({ fields = [] }: Cause, kind: string): FieldOfObject[] =>
  fields.filter(({ object }) => kindOfRef(object) === kind);

function quotaChanges(incident: Incident): ProposedChange[] {
  const causes = incident.causes("ResourceQuota").filter(({ requested }) => requested);
  const replicas = incident.workloadsOf(causes).map(({ spec }) => ("replicas" in spec ? spec.replicas : 1));
  const raised = (target: Ref, refused: readonly Cause[], pods: number) => {
    const given = refused[0]!.world.store.get<ResourceQuota>(target)!.spec.hard!;
    const hard: Record<string, string> = {};
    for (const [resource, quantity] of refused.flatMap(({ requested }) => Object.entries(requested!))) {
      const unit = unitOf(resource);
      hard[resource] = quantityOf(
        unit,
        amountOf(unit, hard[resource] ?? given[resource]!) + pods * amountOf(unit, quantity),
      );
    }
    return { target, merge: { spec: { hard } } };
  };
  const byQuota = [...groupBy(causes, (cause) => fieldsOfKind(cause, "ResourceQuota")[0]!.object)];
  return [...new Set([1, Math.max(1, ...replicas)])].flatMap((pods) =>
    patching(
      `Raise quota ${listed(byQuota.map(([quota]) => nameOfRef(quota)))} by what ${pods === 1 ? "one more pod needs" : `${pods} more pods need`}`,
      byQuota.map(([quota, refused]) => raised(quota, refused, pods)),
    ),
  );
}

function budgetChanges(incident: Incident): ProposedChange[] {
  const budgetsOf = (rule: string) => [
    ...new Set(
      incident.causes(rule).flatMap((cause) => fieldsOfKind(cause, "PodDisruptionBudget").map(({ object }) => object)),
    ),
  ];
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
      "A drain leaves it one replica short.",
    ),
    ...(newBudgets.length > 0 && isFree
      ? [{ title: `Give ${namesOf(unguarded)} a disruption budget`, edits: { objects: newBudgets } }]
      : []),
  ];
}

export const limitChanges = (incident: Incident): ProposedChange[] => [
  ...quotaChanges(incident),
  ...budgetChanges(incident),
];
