// A pool with `replicas` keeps that many nodes, whatever the pods ask.

import type { NodePool } from "../../../api/shapes/karpenter.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Change, Component } from "../../../engine/component.ts";
import type { World } from "../../../engine/world.ts";
import { countOf } from "../../../support/collections.ts";
import type { KarpenterConfig } from "../config.ts";
import { isNodePool, isStatic, poolNameOf } from "../node-pool.ts";
import { isProtected, isReschedulable } from "../pods.ts";
import { ClusterState, type StateNode } from "../scheduling/cluster-state.ts";
import type { Template } from "../scheduling/templates.ts";
import { terminate } from "../termination/terminate.ts";
import { launch, type Purchase, purchaseOf } from "./launch.ts";

export const STATIC_POOLS = "karpenter-static-pools";

export const anyNodeOf = (template: Template): Purchase =>
  purchaseOf({ template, requirements: template.requirements, types: template.types, pods: [], demand: {} });

/** Its `limits.nodes` also counts the nodes that are going. */
export const roomForNodes = ({ nodes }: ClusterState, { metadata, spec }: NodePool): number =>
  Number(spec.limits?.nodes ?? Infinity) - countOf(nodes, ({ claim }) => claim?.pool === metadata.name);

function resize(world: World, config: KarpenterConfig, name: string): void {
  const state = new ClusterState(world, config);
  const template = state.templates().find((one) => one.name === name && isStatic(one.pool));
  if (!template) return;
  const members = state.nodes.filter(({ claim, isMarkedForDeletion }) => claim?.pool === name && !isMarkedForDeletion);
  const excess = members.length - template.pool.spec.replicas!;
  const costOf = ({ pods }: StateNode) =>
    pods.some((pod) => isProtected(world, pod)) ? Infinity : countOf(pods, isReschedulable);
  for (const node of members.toSorted((a, b) => costOf(a) - costOf(b) || 0).slice(0, Math.max(0, excess)))
    terminate(world, node.name, "the pool has too many nodes");
  const count = template.types.length > 0 ? Math.min(-excess, roomForNodes(state, template.pool)) : 0;
  if (count <= 0) return;
  const names = launch(
    state,
    Array.from({ length: count }, () => anyNodeOf(template)),
    "for a static pool",
  );
  // It has found some machines sold out, and tries the others.
  if (names.includes(undefined)) world.wake(STATIC_POOLS, name);
}

export const staticPools = (config: KarpenterConfig): Component => ({
  name: STATIC_POOLS,
  watches: {
    NodePool({ after }: Change<NodePool>, world) {
      if (after && isNodePool(after) && isStatic(after)) world.wake(STATIC_POOLS, after.metadata.name);
    },
    Node({ after, object }: Change<Node>, world) {
      const pool = poolNameOf(object);
      if (pool && (!after || after.metadata.deletionTimestamp)) world.wake(STATIC_POOLS, pool);
    },
  },
  step: (name, world) => resize(world, config, name),
});
