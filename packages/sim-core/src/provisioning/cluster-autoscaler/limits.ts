// The bounds on the whole cluster: `max-nodes-total`, `cores-total` and `memory-total`.

import { wholeValue } from "../../api/quantity.ts";
import type { Node } from "../../api/shapes/node.ts";
import { sumOf } from "../../support/collections.ts";
import { type ClusterState, upcomingCount } from "./cluster-state.ts";
import type { AutoscalerFlags } from "./settings.ts";

export const LIMITED_RESOURCES = ["cpu", "memory"] as const;
export type LimitedResource = (typeof LIMITED_RESOURCES)[number];

const GIB = 2 ** 30;

/** In whole cores or bytes. */
export const capacityOf = ({ status }: Node, resource: LimitedResource): number =>
  wholeValue((status.capacity ?? status.allocatable)?.[resource] ?? 0);

export const limitFlagOf = (resource: LimitedResource) => (resource === "cpu" ? "cores-total" : "memory-total");

export const limitOf = (flags: AutoscalerFlags, resource: LimitedResource, bound: "min" | "max"): number =>
  flags[limitFlagOf(resource)][bound] * (resource === "cpu" ? 1 : GIB);

/** How many more nodes the cluster may have. Unready and cordoned nodes do not count against it. */
export function roomForNodes(flags: AutoscalerFlags, { usable, groups }: ClusterState): number {
  const most = flags["max-nodes-total"] || Number.POSITIVE_INFINITY;
  return most - usable.length - sumOf(groups, upcomingCount);
}
