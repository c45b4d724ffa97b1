import { nodeRef } from "../../../api/ref.ts";
import type { NodeClass, NodePool } from "../../../api/shapes/karpenter.ts";
import type { Labels } from "../../../api/shapes/meta.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import type { World } from "../../../engine/world.ts";
import type { Claim } from "../node-claims.ts";
import { nodeClaims } from "../node-claims.ts";
import { nodeClassHashOf, nodeClassRefOf, poolNamed, templateHashOf } from "../node-pool.ts";
import { formatRequirement, Requirements } from "../scheduling/requirements.ts";

/** Undefined for a node that its pool would still launch. Weight, limits and `disruption` drift none. */
export function whyDrifted(store: StoreReader, pool: NodePool, claim: Claim, labels: Labels): string | undefined {
  const nodeClass = store.get<NodeClass>(nodeClassRefOf(pool));
  if (claim.templateHash !== undefined && claim.templateHash !== templateHashOf(pool))
    return "the pool's template has changed";
  if (nodeClass && claim.nodeClassHash !== undefined && claim.nodeClassHash !== nodeClassHashOf(nodeClass))
    return "the node class has changed";
  const unmet = Requirements.ofLabels(labels).unmet(Requirements.of(pool.spec.template.spec.requirements));
  if (unmet) return `the pool now asks for ${formatRequirement(unmet)}`;
  return claim.wasDrifted ? "the input says so" : undefined;
}

/** Far cheaper than a survey. */
export function hasDriftedNodes(world: World): boolean {
  const { store } = world;
  return nodeClaims.rows(world).some(([name, claim]) => {
    const pool = claim.booting ? undefined : poolNamed(store, claim.pool);
    return pool && whyDrifted(store, pool, claim, store.get(nodeRef(name))!.metadata.labels!);
  });
}
