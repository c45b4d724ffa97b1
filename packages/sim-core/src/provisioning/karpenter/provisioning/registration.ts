// A launched machine becomes a node, and is initialized once it is Ready and free of its startup taints.

import { isReady } from "../../../api/conditions.ts";
import { withMetadata, withSpec } from "../../../api/edits.ts";
import { INITIALIZED_LABEL, REGISTERED_LABEL } from "../../../api/karpenter-names.ts";
import { isNodeReady, zoneOf } from "../../../api/node-state.ts";
import { isActive } from "../../../api/pod/state.ts";
import { nodeRef } from "../../../api/ref.ts";
import type { Node, Taint } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { formatTaint, isTolerated } from "../../../api/taints.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import { isDaemonSetPod } from "../../../api/workload.ts";
import { failedZones } from "../../../controllers/nodes/liveness.ts";
import { inAnyOrder } from "../../../engine/choices/any-order.ts";
import { chooseTime } from "../../../engine/choices/times.ts";
import type { Change, Component } from "../../../engine/component.ts";
import { giveNotice } from "../../../engine/notices.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy } from "../../../support/collections.ts";
import { formatDuration, MINUTE_MS } from "../../../support/duration.ts";
import { canonicalJson } from "../../../support/json.ts";
import { type Claim, nodeClaims } from "../node-claims.ts";
import { isStartupTaint } from "../scheduling/cluster-state.ts";
import type { KarpenterFlags } from "../settings.ts";

export const REGISTRATION = "karpenter-registration";
export const INITIALIZATION = "karpenter-initialization";

/** Measured. Machines boot side by side, so many of them take no more turns than a few. */
const TURNS = { gapMs: 100, most: 8 };
const INITIALIZATION_MS = 1100;
const REGISTRATION_TIMEOUT_MS = 15 * MINUTE_MS;

/** Nodes of one launch come in any order, and the first can take every pod that fits. */
export function awaitRegistration(world: World, { bootTime }: KarpenterFlags, nodes: readonly Node[]): void {
  const options = nodes.length > TURNS.most ? [true] : [true, false];
  const areApart =
    nodes.length > 1 && world.choose("tie", "new nodes join", options, (apart) => (apart ? "in turn" : "together"));
  const likenessOf = ({ metadata }: Node) => canonicalJson({ ...metadata.labels, [HOSTNAME_LABEL]: undefined });
  const piles = [...groupBy(nodes.toReversed(), likenessOf).values()].reverse();
  const ordered = areApart
    ? [...inAnyOrder(world, "tie", "next node to join", piles, ({ metadata }) => metadata.name)]
    : nodes;
  for (const [position, { metadata }] of ordered.entries()) {
    const turn = areApart ? Math.floor((position * Math.min(nodes.length, TURNS.most)) / nodes.length) : 0;
    const bootMs = chooseTime(world.chooser, "boot", metadata.name, bootTime);
    world.wakeAt(REGISTRATION, metadata.name, world.nowMs + bootMs + turn * TURNS.gapMs);
  }
}

function register(world: World, name: string, { booting: node, ...claim }: Claim): void {
  const { metadata, spec, status } = node!;
  const message = `joined NodePool ${claim.pool}, ${formatDuration(world.nowMs - claim.createdAtMs)} after it was launched`;
  world.cause = world.report({ type: "Note", reason: "NodeAdded", object: nodeRef(name), message, cause: claim.cause });
  nodeClaims.set(world, name, claim);
  world.wakeAt(INITIALIZATION, name, world.nowMs + INITIALIZATION_MS);
  const taints = [...(spec.taints ?? []), ...claim.startupTaints];
  world.write<Node>({
    ...node!,
    metadata: {
      ...metadata,
      labels: { ...metadata.labels, [REGISTERED_LABEL]: "true" },
      uid: world.nextUid(),
      creationTimestamp: world.timestamp,
    },
    spec: taints.length > 0 ? { taints } : {},
    status: { ...status, conditions: [{ type: "Ready", status: "True", lastTransitionTime: world.timestamp }] },
  });
}

export const registration = (onLost: (world: World, name: string) => void): Component => ({
  name: REGISTRATION,
  step(name, world) {
    const claim = nodeClaims.get(world, name);
    if (!claim?.booting) return;
    const givesUpAtMs = claim.createdAtMs + REGISTRATION_TIMEOUT_MS;
    if (world.nowMs >= givesUpAtMs) onLost(world, name);
    else if (failedZones.get(world, zoneOf(claim.booting) ?? "")) world.wakeAt(REGISTRATION, name, givesUpAtMs);
    else register(world, name, claim);
  },
});

export const startupTaintsOn = ({ spec }: Node, claim: Claim): Taint[] =>
  (spec.taints ?? []).filter((taint) => isStartupTaint(taint, claim));

function doubtStayingTaint(world: World, taint: Taint, daemons: readonly Pod[]): void {
  if (!daemons.some(({ spec }) => isTolerated(taint, spec.tolerations))) return;
  const message = `It is not known whether a DaemonSet removes the startup taint ${formatTaint(taint)}; here it stays. If one does, list the key in settings.karpenter.removedStartupTaints.`;
  giveNotice(world, {
    kind: "unmodelled",
    id: `karpenter/startup-taint/${taint.key}`,
    message,
    impact: { effect: "nodes" },
  });
}

function initialize(world: World, { removedStartupTaints }: KarpenterFlags, name: string): void {
  const [claim, node] = [nodeClaims.get(world, name), world.store.get<Node>(nodeRef(name))];
  if (!claim || !node || claim.initializedAtMs !== undefined || !isNodeReady(node)) return;
  const startup = startupTaintsOn(node, claim);
  if (startup.length > 0) {
    const daemons = world.store.podsOn(name).filter((pod) => isDaemonSetPod(pod) && isActive(pod));
    const staying = startup.filter(({ key }) => !removedStartupTaints.includes(key));
    for (const taint of staying) doubtStayingTaint(world, taint, daemons);
    if (staying.length > 0 || !daemons.every(isReady)) return;
  }
  nodeClaims.set(world, name, { ...claim, initializedAtMs: world.nowMs });
  const cleared =
    startup.length > 0
      ? withSpec(node, { taints: node.spec.taints!.filter((taint) => !startup.includes(taint)) })
      : node;
  world.write(withMetadata(cleared, { labels: { ...node.metadata.labels, [INITIALIZED_LABEL]: "true" } }));
}

function lookAgain(world: World, name: string): void {
  const claim = nodeClaims.get(world, name);
  if (claim && claim.initializedAtMs === undefined && world.timerOf(INITIALIZATION, name) === undefined)
    world.wake(INITIALIZATION, name);
}

export const initialization = (flags: KarpenterFlags): Component => ({
  name: INITIALIZATION,
  watches: {
    Node: ({ object }: Change<Node>, world) => lookAgain(world, object.metadata.name),
    Pod({ object }: Change<Pod>, world) {
      if (object.spec.nodeName && isDaemonSetPod(object)) lookAgain(world, object.spec.nodeName);
    },
  },
  step: (name, world) => initialize(world, flags, name),
});
