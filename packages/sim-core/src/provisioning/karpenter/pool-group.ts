// A pool as those see it who ask only what can add nodes, such as lint and capacity.

import type { NodeClass, NodePool } from "../../api/shapes/karpenter.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { NodeGroup } from "../cloud/node-group.ts";
import type { KarpenterConfig } from "./config.ts";
import { meets, offeringsOf } from "./instance-types/instance-type.ts";
import { nodeClassRefOf, requirementsOfPool } from "./node-pool.ts";
import { nodeOfOffer } from "./provisioning/launch.ts";

/** Its `node` is only an example: the largest that it could buy. */
export function groupOfPool(config: KarpenterConfig, pool: NodePool, nodeClass: NodeClass | undefined): NodeGroup {
  const { name } = pool.metadata;
  const requirements = requirementsOfPool(pool);
  const labels = Object.fromEntries(
    [...requirements].flatMap(({ key, complement, values: [value] }) =>
      complement || value === undefined ? [] : [[key, value]],
    ),
  );
  const [largest] = config
    .catalogueOf(nodeClassRefOf(pool), nodeClass)
    .filter((type) => meets(type, requirements))
    .flatMap((type) =>
      offeringsOf(type, requirements)
        .slice(0, 1)
        .map((offering) => ({ type, offering })),
    )
    .sort((a, b) => b.type.allocatable.cpu! - a.type.allocatable.cpu!);
  const empty: Node = {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels },
    spec: {},
    status: { allocatable: {} },
  };
  const node = largest ? nodeOfOffer(name, { pool }, largest, labels) : empty;
  const { bootTime } = config.flags;
  return { name, choosesTypes: true, min: 0, max: Infinity, size: 0, bootTime, costPerHour: 0, node, template: node };
}
