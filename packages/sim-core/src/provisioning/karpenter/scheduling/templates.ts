// What a pool's next node could be, before any pod has narrowed that.

import { hostPortsOf } from "../../../api/pod/host-ports.ts";
import type { Amounts } from "../../../api/pod/resources.ts";
import type { NodePool } from "../../../api/shapes/karpenter.ts";
import type { Taint } from "../../../api/shapes/node.ts";
import type { ContainerPort, Pod } from "../../../api/shapes/pod.ts";
import type { World } from "../../../engine/world.ts";
import type { KarpenterConfig } from "../config.ts";
import { hasOffering, type InstanceType, meets } from "../instance-types/instance-type.ts";
import { instanceTypesFor } from "../instance-types/of-pool.ts";
import { requirementsOfPool } from "../node-pool.ts";
import { demandOf, plus } from "./amounts.ts";
import { daemonPodsFor } from "./daemons.ts";
import { isWellKnownLabel, type Requirements } from "./requirements.ts";

export interface Template {
  name: string;
  pool: NodePool;
  requirements: Requirements;
  taints: readonly Taint[];
  /** All that the provider has for the pool's node class. */
  offered: readonly InstanceType[];
  /** Those that meet the pool's requirements and can be had. */
  types: readonly InstanceType[];
  /** Of every DaemonSet that could run on any node of the pool, whichever type is bought. */
  overhead: Amounts;
  ports: readonly ContainerPort[];
}

export function templateOf(world: World, config: KarpenterConfig, pool: NodePool, daemons: readonly Pod[]): Template {
  const requirements = requirementsOfPool(pool);
  const { taints = [] } = pool.spec.template.spec;
  const offered = instanceTypesFor(world, config, pool);
  const residents = daemonPodsFor(daemons, taints, requirements, isWellKnownLabel);
  return {
    name: pool.metadata.name,
    pool,
    requirements,
    taints,
    offered,
    types: offered.filter((type) => meets(type, requirements) && hasOffering(type, requirements)),
    overhead: plus(
      {},
      residents.map(({ spec }) => demandOf(spec)),
    ),
    ports: residents.flatMap((pod) => hostPortsOf(pod, world.features)),
  };
}
