import type { NodeClass, NodeOverlay, NodePool } from "../../../api/shapes/karpenter.ts";
import type { World } from "../../../engine/world.ts";
import type { KarpenterConfig } from "../config.ts";
import { labelsOfPool, nodeClassRefOf } from "../node-pool.ts";
import type { InstanceType } from "./instance-type.ts";
import { withOverlays } from "./overlays.ts";
import { withAvailability } from "./stock.ts";

/** All that the provider has for the pool's node class, as Karpenter knows it now. */
export function instanceTypesFor(world: World, config: KarpenterConfig, pool: NodePool): readonly InstanceType[] {
  const ref = nodeClassRefOf(pool);
  const types = config.catalogueOf(ref, world.store.get<NodeClass>(ref));
  const overlays = config.flags["feature-gates"].NodeOverlay
    ? world.store.list<NodeOverlay>("NodeOverlay").filter(({ spec }) => spec)
    : [];
  return withAvailability(world, overlays.length > 0 ? withOverlays(types, overlays, labelsOfPool(pool)) : types);
}
