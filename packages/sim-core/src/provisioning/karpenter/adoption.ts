// Keeps the claims in step with the nodes: those of the input get one, and one goes with its node.

import { conditionOf, hasCondition } from "../../api/conditions.ts";
import {
  INITIALIZED_LABEL,
  KARPENTER_FINALIZER,
  POOL_HASH_ANNOTATION,
  REGISTERED_LABEL,
} from "../../api/karpenter-names.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { isTerminating } from "../../api/pod/state.ts";
import { nodeRef, refOf } from "../../api/ref.ts";
import type { NodeClaim, NodePool } from "../../api/shapes/karpenter.ts";
import type { KubeObject, Timestamp } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { HOSTNAME_LABEL, NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import { heldByKarpenter } from "../../controllers/nodes/liveness.ts";
import { chooseTime } from "../../engine/choices/times.ts";
import type { Change, Component, Index } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { own } from "../../support/json.ts";
import type { KarpenterConfig } from "./config.ts";
import { notePodEvent } from "./disruption/pod-events.ts";
import { type Claim, forgetClaim, nodeClaims } from "./node-claims.ts";
import { expireAfterMsOf, gracePeriodMsOf, poolNameOf, poolRef } from "./node-pool.ts";
import { forgetNomination } from "./provisioning/nominations.ts";
import { REGISTRATION } from "./provisioning/registration.ts";
import { setDisruptedTaint } from "./termination/taint.ts";

const NAME = "karpenter-claims";

const claimsByNode: Index<Map<string | undefined, NodeClaim>> = {
  build: ({ store }) => new Map(store.list<NodeClaim>("NodeClaim").map((claim) => [claim.status?.nodeName, claim])),
  watches: {},
};

const hashOf = (object: KubeObject | undefined) => object?.metadata.annotations?.[POOL_HASH_ANNOTATION];

/** `subject` is a node, or the NodeClaim of one that has not registered. */
function claimFromInput(
  world: World,
  { launchedFrom }: KarpenterConfig,
  subject: KubeObject,
  object: NodeClaim | undefined,
): Claim {
  const pool = poolNameOf(subject)!;
  const { spec: poolSpec, ...hashes } = own(launchedFrom, pool) ?? { spec: {} };
  const spec = object?.spec ?? poolSpec;
  const instantOf = (timestamp: Timestamp | undefined) =>
    timestamp ? world.wiring.calendar.instantOf(timestamp) : world.nowMs;
  const [ownHash, poolHash] = [hashOf(object) ?? hashOf(subject), hashOf(world.store.get<NodePool>(poolRef(pool)))];
  const { labels = {}, creationTimestamp } = subject.metadata;
  const isStarting =
    subject.kind !== "Node" || (labels[REGISTERED_LABEL] !== undefined && labels[INITIALIZED_LABEL] === undefined);
  return {
    pool,
    ...hashes,
    object: object && refOf(object),
    initializedAtMs: isStarting
      ? undefined
      : instantOf((object && conditionOf(object, "Initialized")?.lastTransitionTime) ?? creationTimestamp),
    startupTaints: spec.startupTaints ?? [],
    createdAtMs: instantOf(object?.metadata.creationTimestamp ?? creationTimestamp),
    expireAfterMs: expireAfterMsOf(spec),
    gracePeriodMs: gracePeriodMsOf(spec),
    wasDrifted:
      (object && hasCondition(object, "Drifted")) ||
      (ownHash !== undefined && poolHash !== undefined && ownHash !== poolHash),
  };
}

function adopt(world: World, config: KarpenterConfig, node: Node): void {
  const { name } = node.metadata;
  const object = world.isLoading ? world.index(claimsByNode).get(name) : undefined;
  nodeClaims.set(world, name, claimFromInput(world, config, node, object));
  if (object?.status?.lastPodEventTime)
    notePodEvent(world, name, world.wiring.calendar.instantOf(object.status.lastPodEventTime));
}

/** A dump may catch a machine between its launch and its registration. */
function adoptBooting(world: World, config: KarpenterConfig, object: NodeClaim): void {
  const {
    metadata: { name, labels },
    spec,
    status: { nodeName, capacity, allocatable } = {},
  } = object;
  const pool = poolNameOf(object);
  if (nodeName || !allocatable || isTerminating(object) || !pool || !config.poolNames.includes(pool)) return;
  const metadata = {
    name,
    labels: { ...labels, [HOSTNAME_LABEL]: name },
    annotations: { ...object.metadata.annotations, [NODE_GROUP_ANNOTATION]: pool },
    finalizers: [KARPENTER_FINALIZER],
  };
  const booting: Node = {
    apiVersion: "v1",
    kind: "Node",
    metadata,
    spec: { taints: spec?.taints },
    status: { capacity, allocatable },
  };
  const claim = claimFromInput(world, config, object, object);
  nodeClaims.set(world, name, { ...claim, booting });
  world.wakeAt(REGISTRATION, name, claim.createdAtMs + chooseTime(world.chooser, "boot", name, config.flags.bootTime));
}

function doubtRepair(world: World, { flags }: KarpenterConfig, node: Node): void {
  if (isNodeReady(node) || !flags["feature-gates"].NodeRepair) return;
  const message = `With NodeRepair, Karpenter replaces a node that stays NotReady, such as ${node.metadata.name}. That is not simulated.`;
  giveNotice(world, {
    kind: "unmodelled",
    id: "karpenter/node-repair",
    object: refOf(node),
    message,
    impact: { effect: "nodes" },
  });
}

export const adoption = (config: KarpenterConfig): Component => ({
  name: NAME,
  immediate: true,
  watches: {
    Node({ ref, before, after, object }: Change<Node>, world) {
      const { name, annotations } = object.metadata;
      const pool = poolNameOf(object);
      if (
        !before &&
        pool &&
        annotations?.[NODE_GROUP_ANNOTATION] === pool &&
        config.poolNames.includes(pool) &&
        !nodeClaims.get(world, name)
      )
        adopt(world, config, object);
      const claim = nodeClaims.get(world, name);
      if (!claim) return;
      if (!before) heldByKarpenter.set(world, ref, true);
      if (after) return doubtRepair(world, config, after);
      forgetClaim(world, name);
      forgetNomination(world, name);
      if (claim.object) world.wake(NAME, claim.object);
    },
  },
  start(world) {
    for (const object of world.store.list<NodeClaim>("NodeClaim")) adoptBooting(world, config, object);
    // Karpenter that starts up takes back a disruption that it had begun.
    for (const [name, { booting }] of nodeClaims.rows(world))
      if (!booting && !isTerminating(world.store.get(nodeRef(name))!)) setDisruptedTaint(world, name, false);
  },
  step: (nodeClaim, world) => world.erase(nodeClaim),
});
