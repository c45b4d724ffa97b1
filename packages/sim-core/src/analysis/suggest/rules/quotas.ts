// Changes to ResourceQuotas.

import { unitOf } from "../../../admission/quota/charges.ts";
import { amountOf, quantityOf } from "../../../api/quantity.ts";
import { nameOfRef, type Ref } from "../../../api/ref.ts";
import type { ResourceQuota } from "../../../api/shapes/cluster.ts";
import { groupBy } from "../../../support/collections.ts";
import { listed } from "../../../support/phrases.ts";
import { type ProposedChange, patching } from "../change.ts";
import { type Cause, type Incident, objectsBehind } from "../incident.ts";

export function quotaChanges(incident: Incident): ProposedChange[] {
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
