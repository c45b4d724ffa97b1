// What takes a node away whatever the budgets say: expiry, a spot interruption, and the deletion of its pool or claim.

import { CAPACITY_TYPE_LABEL } from "../../../api/karpenter-names.ts";
import { zoneOf } from "../../../api/node-state.ts";
import { isTerminating } from "../../../api/pod/state.ts";
import { nameOfRef, nodeRef } from "../../../api/ref.ts";
import type { NodeClaim, NodePool } from "../../../api/shapes/karpenter.ts";
import type { Node } from "../../../api/shapes/node.ts";
import { INSTANCE_TYPE_LABEL } from "../../../api/well-known.ts";
import type { Change, Component } from "../../../engine/component.ts";
import { isRemoved } from "../../../engine/removals.ts";
import type { World } from "../../../engine/world.ts";
import type { KarpenterConfig } from "../config.ts";
import { isRunning } from "../controller.ts";
import { markUnavailable } from "../instance-types/stock.ts";
import { nodeClaims } from "../node-claims.ts";
import { poolRef } from "../node-pool.ts";
import { terminate } from "./terminate.ts";

const EXPIRY = "karpenter-expiry";
const INTERRUPTION = "karpenter-interruption";
const DELETION = "karpenter-deleted-owner";

const expiry = ({ endsAtMs }: KarpenterConfig): Component => ({
  name: EXPIRY,
  recurring: true,
  watches: {
    Node({ before, after, object: { metadata } }: Change<Node>, world) {
      if (before && after) return;
      const claim = after && nodeClaims.get(world, metadata.name);
      const expiresAtMs = claim ? claim.createdAtMs + (claim.expireAfterMs ?? Infinity) : Infinity;
      if (expiresAtMs <= endsAtMs) world.wakeAt(EXPIRY, metadata.name, expiresAtMs);
      else world.cancelTimer(EXPIRY, metadata.name);
    },
  },
  step: (name, world) => terminate(world, name, "Expired"),
});

const interruption = (config: KarpenterConfig, retryOfferings: (world: World) => void): Component => ({
  name: INTERRUPTION,
  onEvent({ reason, object }, world) {
    if (reason === "SpotInterruption" && config.flags["interruption-queue"])
      world.wake(INTERRUPTION, nameOfRef(object));
  },
  step(name, world) {
    const node = world.store.get<Node>(nodeRef(name));
    if (!node || !nodeClaims.get(world, name) || !isRunning(world, config)) return;
    const { [INSTANCE_TYPE_LABEL]: type = "", [CAPACITY_TYPE_LABEL]: capacityType = "" } = node.metadata.labels ?? {};
    markUnavailable(world, type, { zone: zoneOf(node) ?? "", capacityType });
    retryOfferings(world);
    world.cause = world.report({
      type: "Warning",
      reason: "SpotInterrupted",
      object: nodeRef(name),
      message: "Spot interruption warning was triggered",
    });
    terminate(world, name, "Interrupted");
  },
});

const isBeingDeleted = ({ before, after }: Change<NodePool | NodeClaim>) =>
  after ? isTerminating(after) : before !== undefined;

/** Keys are the references of pools and of nodes. */
const deletedOwners = ({ poolNames }: KarpenterConfig): Component => ({
  name: DELETION,
  watches: {
    NodePool(change: Change<NodePool>, world) {
      if (isBeingDeleted(change)) world.wake(DELETION, change.ref);
    },
    NodeClaim(change: Change<NodeClaim>, world) {
      const name = change.object.status?.nodeName;
      if (name && isBeingDeleted(change) && nodeClaims.get(world, name)?.object === change.ref)
        world.wake(DELETION, nodeRef(name));
    },
  },
  start(world) {
    for (const ref of poolNames.map(poolRef)) if (isRemoved(world, ref)) world.wake(DELETION, ref);
  },
  step(ref, world) {
    for (const [name, { pool }] of nodeClaims.rows(world).sort()) {
      if (ref === poolRef(pool)) terminate(world, name, "its NodePool was deleted");
      else if (ref === nodeRef(name)) terminate(world, name, "its NodeClaim was deleted");
    }
  },
});

export const forcedTerminations = (config: KarpenterConfig, retryOfferings: (world: World) => void): Component[] => [
  expiry(config),
  interruption(config, retryOfferings),
  deletedOwners(config),
];
