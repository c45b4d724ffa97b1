// The NoExecute taints on nodes that are down. They are handed out slowly, and not at all when so much is down
// that the fault is more likely the control plane's own.

import { conditionOf } from "../../api/conditions.ts";
import { withSpec } from "../../api/edits.ts";
import { isNodeReady, readinessOf } from "../../api/node-state.ts";
import { refOf } from "../../api/ref.ts";
import type { Node, Taint } from "../../api/shapes/node.ts";
import { NOT_READY_TAINT, UNREACHABLE_TAINT } from "../../api/well-known.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { zoneKeyOf } from "../../scheduler/cache/node-order.ts";
import { groupBy } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { unresponsiveNodes } from "./liveness.ts";

const NAME = "node-lifecycle";
const EXCLUDED_LABEL = "node.kubernetes.io/exclude-disruption";
/** From the controller manager's defaults for its eviction rates, unhealthy zone threshold and large cluster size. */
const USUAL_INTERVAL_MS = 10 * SECOND_MS;
const SLOWED_INTERVAL_MS = 100 * SECOND_MS;
const UNHEALTHY_SHARE = 0.55;
const LARGEST_SMALL_ZONE = 50;

export const isOutageTaint = ({ key, effect }: Taint): boolean =>
  effect === "NoExecute" && (key === UNREACHABLE_TAINT || key === NOT_READY_TAINT);

const hasOutageTaint = (node: Node) => node.spec.taints?.some(isOutageTaint) ?? false;
const isDown = (node: Node) => !isNodeReady(node);
const counts = (node: Node) => node.metadata.labels?.[EXCLUDED_LABEL] === undefined;

export function withoutOutageTaints(node: Node): Node {
  const taints = node.spec.taints?.filter((taint) => !isOutageTaint(taint));
  return withSpec(node, { taints: taints?.length ? taints : undefined });
}

/** The time between two nodes of the zone; undefined while it is on hold. */
function intervalMsOf(zone: readonly Node[]): number | undefined {
  const counted = zone.filter(counts);
  const down = counted.filter(isDown).length;
  const isPartlyDown = down > 2 && down < counted.length && down / counted.length >= UNHEALTHY_SHARE;
  if (!isPartlyDown) return USUAL_INTERVAL_MS;
  return counted.length > LARGEST_SMALL_ZONE ? SLOWED_INTERVAL_MS : undefined;
}

/** Why the pods of a node that is down are left where they are, if they are. */
export function evictionHold(world: World, node: Node): string | undefined {
  if (!isDown(node) || hasOutageTaint(node)) return undefined;
  const nodes = world.store.list<Node>("Node");
  if (isAllDown(nodes)) return "Every node is down, so the node controller evicts nothing.";
  if (intervalMsOf(nodes.filter((other) => zoneKeyOf(other) === zoneKeyOf(node))) !== undefined) return undefined;
  return `At least 55% of the zone's nodes are down and it has no more than ${LARGEST_SMALL_ZONE}, so the node controller evicts nothing.`;
}

const isAllDown = (nodes: readonly Node[]) => nodes.some(counts) && nodes.filter(counts).every(isDown);

function taintNext(world: World, zone: string, nodes: readonly Node[]): void {
  const waiting = nodes.filter((node) => isDown(node) && !hasOutageTaint(node));
  if (waiting.length === 0 || world.timerOf(NAME, zone) !== undefined) return;
  const intervalMs = intervalMsOf(nodes);
  if (intervalMs === undefined) return;
  const bySince = groupBy(waiting, (node) => conditionOf(node, "Ready")?.lastTransitionTime ?? "");
  const longestDown = bySince.get([...bySince.keys()].sort()[0]!)!;
  const node = world.choose("tie", "next node to taint", longestDown, ({ metadata }) => metadata.name);
  const key = readinessOf(node) === "Unknown" ? UNREACHABLE_TAINT : NOT_READY_TAINT;
  const taint: Taint = { key, effect: "NoExecute", timeAdded: world.timestamp };
  world.write(withSpec(node, { taints: [...(node.spec.taints ?? []), taint] }), refOf(node));
  world.wakeAt(NAME, zone, world.nowMs + intervalMs);
}

/** A zone's timer runs while it may taint no further node. */
export const outageTaints: Component = {
  name: NAME,
  immediate: true,
  watches: {
    Node({ before, after, object }: Change<Node>, world) {
      const matters =
        before && after ? isDown(before) !== isDown(after) : isDown(object) || unresponsiveNodes.size(world) > 0;
      if (matters) world.wake(NAME, "");
    },
  },
  step(_zone, world) {
    const nodes = world.store.list<Node>("Node");
    if (isAllDown(nodes)) for (const node of nodes.filter(hasOutageTaint)) world.write(withoutOutageTaints(node));
    else for (const [zone, members] of groupBy(nodes, zoneKeyOf)) taintNext(world, zone, members);
  },
};
