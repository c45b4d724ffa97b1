// Nodes that stop and resume reporting, and what the node lifecycle controller makes of it.

import { isReady, withCondition } from "../../api/conditions.ts";
import { withStatus } from "../../api/edits.ts";
import type { NormalReason } from "../../api/events.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { holdsNode } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Condition } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { writePodStatus } from "../kubelet/pod-status.ts";
import type { ClusterSettings } from "../settings.ts";
import { withConditionTaints } from "./condition-taints.ts";
import { KUBELET_RESTART, unresponsiveNodes } from "./liveness.ts";
import { withoutOutageTaints } from "./outage-taints.ts";
import { changeLiveness, servingCounter } from "./serving.ts";

const NAME = "node-monitor";
/** Woken as a node fails; it alone knows the grace period. */
const LAST_HEARTBEAT = "node-heartbeat";

const silence = (world: World, ref: Ref) => changeLiveness(world, ref, () => unresponsiveNodes.set(world, ref, true));

export function failNode(world: World, ref: Ref): void {
  if (unresponsiveNodes.get(world, ref)) return;
  silence(world, ref);
  world.wake(LAST_HEARTBEAT, ref);
}

export function recoverNode(world: World, ref: Ref): void {
  if (unresponsiveNodes.get(world, ref)) world.wake(KUBELET_RESTART, ref);
  changeLiveness(world, ref, () => unresponsiveNodes.delete(world, ref));
  world.cancelTimer(NAME, ref);
  const node = world.store.get<Node>(ref)!;
  if (isNodeReady(node)) return;
  const ready = { status: "True", reason: "KubeletReady", message: "kubelet is posting ready status" } as const;
  writeReadiness(world, withoutOutageTaints(node), "NodeReady", ready);
}

function writeReadiness(world: World, node: Node, reason: NormalReason, ready: Omit<Condition, "type">): void {
  const message = `Node ${node.metadata.name} status is now: ${reason}`;
  world.cause = world.report({ type: "Normal", reason, object: refOf(node), message });
  const conditions = withCondition(node.status.conditions, {
    type: "Ready",
    ...ready,
    lastTransitionTime: world.timestamp,
  });
  world.write(withConditionTaints(withStatus(node, { conditions }), node));
}

function markUnreachable(world: World, node: Node): void {
  const message = "Kubelet stopped posting node status.";
  writeReadiness(world, node, "NodeNotReady", { status: "Unknown", reason: "NodeStatusUnknown", message });
  for (const pod of world.store.podsOn(node.metadata.name)) {
    if (!holdsNode(pod) || !isReady(pod)) continue;
    const ref = refOf(pod);
    world.report({ type: "Warning", reason: "NodeNotReady", object: ref, message: "Node is not ready" });
    writePodStatus(world, ref, pod, {}, "NodeNotReady");
  }
}

export function nodeHealthComponents(settings: ClusterSettings): Component[] {
  const heartbeat: Component = {
    name: LAST_HEARTBEAT,
    immediate: true,
    step(ref, world) {
      const graceMs = settings.nodeMonitorGracePeriod ?? (world.features.longerNodeMonitorGrace ? 50 : 40) * SECOND_MS;
      if (unresponsiveNodes.get(world, ref)) world.wakeAt(NAME, ref, world.nowMs + graceMs);
    },
  };
  const monitor: Component = {
    name: NAME,
    immediate: true,
    start(world) {
      for (const node of world.store.list<Node>("Node")) {
        if (!isNodeReady(node)) silence(world, refOf(node));
      }
    },
    step(ref, world) {
      const node = world.store.get<Node>(ref);
      if (node && unresponsiveNodes.get(world, ref)) markUnreachable(world, node);
    },
  };
  return [heartbeat, monitor, servingCounter];
}
