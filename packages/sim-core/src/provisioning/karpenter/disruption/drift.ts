import type { NodeClass, NodePool } from "../../../api/shapes/karpenter.ts";
import type { Labels } from "../../../api/shapes/meta.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import type { Claim } from "../node-claims.ts";
import { nodeClassHashOf, nodeClassRefOf, templateHashOf } from "../node-pool.ts";
import { formatRequirement, Requirements } from "../scheduling/requirements.ts";

/** Undefined for a node that its pool would still launch. Weight, limits and `disruption` drift none. */
export function whyDrifted(store: StoreReader, pool: NodePool, claim: Claim, labels: Labels): string | undefined {
  const nodeClass = store.get<NodeClass>(nodeClassRefOf(pool));
  if (claim.templateHash !== undefined && claim.templateHash !== templateHashOf(pool))
    return "its pool's template has changed";
  if (nodeClass && claim.nodeClassHash !== undefined && claim.nodeClassHash !== nodeClassHashOf(nodeClass))
    return "its node class has changed";
  const unmet = Requirements.ofLabels(labels).unmet(Requirements.of(pool.spec.template.spec.requirements));
  if (unmet) return `it does not meet ${formatRequirement(unmet)}`;
  return claim.wasDrifted ? "the input shows it drifted" : undefined;
}
