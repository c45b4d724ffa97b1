// The autoscaler's count of each group's machines, and its judgement of their health.

import type { Node } from "../../api/shapes/node.ts";
import { Table } from "../../engine/state/table.ts";
import { groupBy, sumOf } from "../../support/collections.ts";
import { formatDuration, MINUTE_MS } from "../../support/duration.ts";
import { type Order, ordersOf, setOrders, withCurrentLimits } from "../cloud/cloud.ts";
import { type NodeGroup, poolOf } from "../cloud/node-group.ts";
import { censusOf } from "./census.ts";
import { backOff } from "./scale-up/backoff.ts";
import { type Scan, statusRefOf } from "./scan.ts";

const LONGEST_NODE_STARTUP_MS = 15 * MINUTE_MS;

export interface NodeGroupState {
  group: NodeGroup;
  /** Registered, in whatever state. */
  nodes: readonly Node[];
  ready: readonly Node[];
  /** Not ready, but too young to be given up on. */
  starting: readonly Node[];
  /** Nodes and ordered machines together. */
  target: number;
  /** Machines that have not registered within the provision time. */
  overdue: number;
  /** The groups that share its limits: those of a regional pool's zones, or itself alone. */
  sharing: NodeGroupState[];
}

export interface ClusterState {
  groups: NodeGroupState[];
  nodes: readonly Node[];
  /** Ready and not cordoned. */
  usable: readonly Node[];
  /** Ready, uncordoned and of no group. */
  usableUnmanaged: readonly Node[];
  unreadyCount: number;
}

/** A group's scale-up that is under way; a further one adds to it and starts its clock again. */
const awaited = new Table<{ increase: number; askedAtMs: number }>("autoscaler-scale-ups");

/** The loop first sees a machine one scan after it ordered it. */
const isOverdue = (scan: Scan, { orderedAtMs }: Order) =>
  scan.isAfter(orderedAtMs + scan.flags["scan-interval"] + scan.flags["max-node-provision-time"]);

function isStarting(scan: Scan, node: Node): boolean {
  const createdAtMs = scan.instantOf(node.metadata.creationTimestamp);
  // Time 0 is the default date of whatever was there before the run.
  return createdAtMs !== 0 && !scan.hasReached(createdAtMs + LONGEST_NODE_STARTUP_MS);
}

export function clusterStateOf(scan: Scan): ClusterState {
  const { world } = scan;
  const { nodes, usable, usableUnmanaged, unready, membersOf } = censusOf(scan);
  const starting = new Set(unready.filter((node) => isStarting(scan, node)));
  const groups = scan.groups.map((declared): NodeGroupState => {
    const group = withCurrentLimits(world, declared);
    const orders = ordersOf(world, group);
    const members = membersOf.get(declared)!;
    return {
      group,
      nodes: members.nodes,
      ready: members.ready,
      starting: members.unready.filter((node) => starting.has(node)),
      target: members.nodes.length + sumOf(orders, ({ count }) => count),
      overdue: sumOf(orders, (order) => (isOverdue(scan, order) ? order.count : 0)),
      sharing: [],
    };
  });
  for (const sharing of groupBy(groups, ({ group }) => poolOf(group).name).values())
    for (const own of sharing) own.sharing = sharing;
  return { groups, nodes, usable, usableUnmanaged, unreadyCount: unready.length - starting.size };
}

/** The size that the group's `min` and `max` bound. */
export const boundedSizeOf = ({ sharing }: NodeGroupState): number => sumOf(sharing, ({ target }) => target);

/** Below zero for a group that is past that limit. */
export const roomAbove = (own: NodeGroupState): number => own.group.max - boundedSizeOf(own);
export const roomBelow = (own: NodeGroupState): number => boundedSizeOf(own) - own.group.min;

export const upcomingCount = ({ target, nodes, starting, overdue }: NodeGroupState): number =>
  target - nodes.length + starting.length - overdue;

const areTooMany = ({ flags }: Scan, unready: number, total: number) =>
  unready > flags["ok-total-unready-count"] && unready > (flags["max-total-unready-percentage"] / 100) * total;

export const isClusterHealthy = (scan: Scan, { unreadyCount, nodes }: ClusterState): boolean =>
  !areTooMany(scan, unreadyCount, nodes.length);

export function isGroupHealthy(scan: Scan, { group, target, overdue, ready, nodes }: NodeGroupState): boolean {
  const expected = target - overdue - (awaited.get(scan.world, group.name)?.increase ?? 0);
  return !areTooMany(scan, expected - ready.length, nodes.length);
}

export function awaitScaleUp({ world }: Scan, group: NodeGroup, count: number): void {
  const increase = count + (awaited.get(world, group.name)?.increase ?? 0);
  awaited.set(world, group.name, { increase, askedAtMs: world.nowMs });
}

/** Ends the group's scale-up if it is complete, or has taken too long. */
export function followScaleUp(scan: Scan, { group, target, nodes, starting }: NodeGroupState): void {
  const { world, flags } = scan;
  const scaleUp = awaited.get(world, group.name);
  if (!scaleUp) return;
  if (target > nodes.length - starting.length) {
    if (!scan.isAfter(scaleUp.askedAtMs + flags["max-node-provision-time"])) return;
    const waited = formatDuration(world.nowMs - scaleUp.askedAtMs);
    const message = `Nodes added to group ${group.name} failed to register within ${waited}`;
    const cause = ordersOf(world, group).at(-1)?.cause;
    world.report({ type: "Warning", reason: "ScaleUpTimedOut", object: statusRefOf(flags), message, cause });
    backOff(scan, group);
  }
  awaited.delete(world, group.name);
}

export function cancelOverdueMachines({ world, flags }: Scan, own: NodeGroupState): void {
  const { group } = own;
  const spare = flags["force-delete-unregistered-nodes"] ? own.overdue : roomBelow(own);
  let left = Math.min(own.overdue, spare);
  if (left <= 0) return;
  own.target -= left;
  own.overdue -= left;
  const open = ordersOf(world, group).flatMap((order) => {
    let { count, cause } = order;
    for (; count > 0 && left > 0; count--, left--) {
      const message = `Removed unregistered node ${group.name}/instance-${count}`;
      world.report({ type: "Normal", reason: "DeleteUnregistered", object: statusRefOf(flags), message, cause });
    }
    return count > 0 ? [{ ...order, count }] : [];
  });
  setOrders(world, group, open);
}
