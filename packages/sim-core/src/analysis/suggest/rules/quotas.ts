// Changes to ResourceQuotas.

import { CRITICAL_CLASSES } from "../../../admission/builtin/critical-pods.ts";
import { unitOf } from "../../../admission/quota/charges.ts";
import { amountOf, quantityOf } from "../../../api/quantity.ts";
import { nameOfRef, namespaceOfRef, type Ref } from "../../../api/ref.ts";
import type { ResourceQuota } from "../../../api/shapes/cluster.ts";
import { groupBy } from "../../../support/collections.ts";
import { listed } from "../../../support/phrases.ts";
import { type ProposedChange, patching } from "../change.ts";
import { type Cause, type Incident, objectsBehind } from "../incident.ts";

function raising(incident: Incident): ProposedChange[] {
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
  const byQuota = [...groupBy(causes, (cause) => objectsBehind(cause, "ResourceQuota")[0]!)];
  return [...new Set([1, Math.max(1, ...replicas)])].flatMap((pods) =>
    patching(
      `Raise quota ${listed(byQuota.map(([quota]) => nameOfRef(quota)))} by what ${pods === 1 ? "one more pod needs" : `${pods} more pods need`}`,
      byQuota.map(([quota, refused]) => raised(quota, refused, pods)),
    ),
  );
}

function criticalQuotas(incident: Incident): ProposedChange[] {
  const namespaces = [
    ...new Set(incident.causesOf("CriticalPodQuota").map(({ workload }) => namespaceOfRef(workload)!)),
  ];
  const scope = { scopeName: "PriorityClass", operator: "In", values: CRITICAL_CLASSES };
  const objects = namespaces.map((namespace) => ({
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { name: "critical-pods", namespace },
    spec: { hard: { pods: "1G" }, scopeSelector: { matchExpressions: [scope] } },
  }));
  if (objects.length === 0) return [];
  const title = `Give namespace ${listed(namespaces)} a quota for system-critical pods`;
  return [{ title, tradeOff: "Any pod there may then use those classes, and preempt others.", edits: { objects } }];
}

export const quotaChanges = (incident: Incident): ProposedChange[] => [
  ...raising(incident),
  ...criticalQuotas(incident),
];
