// A pool's `limits`, which count the capacity of its nodes.

import { type Amounts, amountsOf } from "../../../api/pod/resources.ts";
import type { NodePool } from "../../../api/shapes/karpenter.ts";
import { minus } from "./amounts.ts";
import { capacityOf, type StateNode } from "./cluster-state.ts";

/** Only of the resources that it limits. */
export function chargedWith(left: Amounts, capacities: Amounts[]): Amounts {
  const all = minus(left, capacities);
  return Object.fromEntries(Object.keys(left).map((resource) => [resource, all[resource]!]));
}

export function limitsLeft({ metadata, spec }: NodePool, nodes: readonly StateNode[]): Amounts {
  if (!spec.limits) return {};
  const members = nodes.filter(
    ({ claim, isMarkedForDeletion }) => claim?.pool === metadata.name && !isMarkedForDeletion,
  );
  return chargedWith(amountsOf(spec.limits), [
    { nodes: members.length },
    ...members.map(({ node }) => capacityOf(node)),
  ]);
}

/** The first limit that a node of this capacity would pass. */
export const limitPassedBy = (capacity: Amounts, left: Amounts): string | undefined =>
  Object.keys(left).find((resource) => (resource === "nodes" ? 1 : (capacity[resource] ?? 0)) > left[resource]!);
