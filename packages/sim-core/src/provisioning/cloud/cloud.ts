// The provider behind the node groups: it takes orders for machines, which boot and register as nodes, or fail to.
// It knows nothing of who orders them.

import { refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import { chooseTime } from "../../engine/choices/times.ts";
import type { Component } from "../../engine/component.ts";
import type { EventId, LoggedEvent } from "../../engine/event-log.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { groupBy } from "../../support/collections.ts";
import { formatDuration } from "../../support/duration.ts";
import type { Provisioner } from "../provisioner.ts";
import { groupsPerZone, type NodeGroup, nodeOfGroup, poolOf, renamedNode } from "./node-group.ts";
import { freeNodeNames } from "./node-names.ts";
import { isCutOff, learnZones, nextZone } from "./zones.ts";

const NAME = "cloud";

/** `error`: an order is refused at once. `timeout`: it is accepted, and no machine comes. */
export type StockOut = "error" | "timeout";

/** Machines that were ordered together and are not nodes yet. */
export interface Order {
  count: number;
  orderedAtMs: number;
  /** Absent while no machine is to be had. */
  registersAtMs?: number;
  cause?: EventId;
}

const orders = new Table<Order[]>("cloud-orders");
const stockOuts = new Table<StockOut>("cloud-stock-outs");

type Limits = Pick<NodeGroup, "min" | "max">;
const changedLimits = new Table<Limits>("cloud-limits");

/** The group with the limits that it has now. */
export function withCurrentLimits(world: World, group: NodeGroup): NodeGroup {
  const limits = changedLimits.get(world, poolOf(group).name);
  return limits ? { ...group, ...limits } : group;
}

export const setLimits = (world: World, group: NodeGroup, limits: Limits): void =>
  changedLimits.set(world, group.name, limits);

/** Oldest first. */
export const ordersOf = (world: World, group: NodeGroup): readonly Order[] => orders.get(world, group.name) ?? [];

export const stockOutOf = (world: World, group: NodeGroup): StockOut | undefined =>
  stockOuts.get(world, poolOf(group).name) ?? (isCutOff(world, group) ? "timeout" : undefined);

export function setOrders(world: World, { name }: NodeGroup, open: Order[]): void {
  if (open.length > 0) orders.set(world, name, open);
  else orders.delete(world, name);
  const nextAtMs = Math.min(...open.flatMap(({ registersAtMs }) => registersAtMs ?? []));
  if (Number.isFinite(nextAtMs)) world.wakeAt(NAME, name, nextAtMs);
  else world.cancelTimer(NAME, name);
}

/** Each machine has a boot time of its own, so an order may fall into parts. */
function booting(world: World, { name, bootTime }: NodeGroup, order: Order): Order[] {
  const chooseMs = () => world.nowMs + chooseTime(world.chooser, "boot", `a node of ${name}`, bootTime);
  const times = Array.from({ length: order.count }, chooseMs).sort((a, b) => a - b);
  return [...groupBy(times, Number)].map(([registersAtMs, { length }]) => ({ ...order, count: length, registersAtMs }));
}

export function orderMachines(world: World, group: NodeGroup, count: number, cause: EventId): void {
  const order = { count, orderedAtMs: world.nowMs, cause };
  const parts = stockOutOf(world, group) ? [order] : booting(world, group, order);
  setOrders(world, group, [...ordersOf(world, group), ...parts]);
}

/** Machines that are booting already still come. */
export const startStockOut = (world: World, group: NodeGroup, failure: StockOut): void =>
  stockOuts.set(world, group.name, failure);

export function endStockOut(world: World, group: NodeGroup): void {
  stockOuts.delete(world, group.name);
  for (const part of groupsPerZone(group)) resumeOrders(world, part);
}

/** Orders that were left open are filled from now, if machines are to be had. */
function resumeOrders(world: World, group: NodeGroup): void {
  if (stockOutOf(world, group)) return;
  const resumed = (order: Order) => (order.registersAtMs === undefined ? booting(world, group, order) : order);
  setOrders(world, group, ordersOf(world, group).flatMap(resumed));
}

function freshNode(world: World, group: NodeGroup): Node {
  const name = freeNodeNames(world, poolOf(group).name).next().value;
  const node = renamedNode(nodeOfGroup(group, 1), name);
  const ready = { type: "Ready", status: "True", lastTransitionTime: world.timestamp } as const;
  const labels = { ...node.metadata.labels, ...nextZone(world, group) };
  const metadata = { ...node.metadata, labels, uid: world.nextUid(), creationTimestamp: world.timestamp };
  return { ...node, metadata, status: { ...node.status, conditions: [ready] } };
}

function register(world: World, group: NodeGroup, { orderedAtMs, cause }: Order): void {
  const node = freshNode(world, group);
  const message = `joined node group ${group.name}, ${formatDuration(world.nowMs - orderedAtMs)} after it was asked for`;
  world.cause = world.report({ type: "Note", reason: "NodeAdded", object: refOf(node), message, cause });
  world.write(node);
}

export class Cloud implements Component {
  readonly name = NAME;
  readonly provisioners: readonly Provisioner[];
  readonly groups: readonly NodeGroup[];
  readonly #perZone: readonly NodeGroup[];

  constructor(provisioners: readonly Provisioner[], groups: readonly NodeGroup[]) {
    this.provisioners = provisioners;
    this.groups = groups;
    this.#perZone = groups.flatMap(groupsPerZone);
  }

  onEvent({ reason }: LoggedEvent, world: World): void {
    if (reason !== "ZoneRecovered") return;
    for (const group of this.#perZone) resumeOrders(world, group);
    notifyProvisioners(world);
  }

  start(world: World): void {
    for (const group of this.#perZone) learnZones(world, group);
  }

  /** One node a step: the nodes of an order join one after another, and pods may be placed in between. */
  step(groupName: string, world: World): void {
    const group = this.#perZone.find(({ name }) => name === groupName)!;
    const open = ordersOf(world, group);
    const isDue = ({ registersAtMs }: Order) => registersAtMs === world.nowMs;
    const due = open.find(isDue);
    if (!due) return;
    if (isCutOff(world, group)) {
      setOrders(
        world,
        group,
        open.map((order) => (isDue(order) ? { ...order, registersAtMs: undefined } : order)),
      );
      return;
    }
    const rest = due.count > 1 ? [{ ...due, count: due.count - 1 }] : [];
    setOrders(
      world,
      group,
      open.flatMap((order) => (order === due ? rest : order)),
    );
    register(world, group, due);
  }
}

const cloudOf = ({ wiring }: World) => wiring.components.find((component) => component instanceof Cloud);

export const nodeGroupsOf = (world: World): readonly NodeGroup[] => cloudOf(world)?.groups ?? [];

export const provisionersIn = (world: World): readonly Provisioner[] => cloudOf(world)?.provisioners ?? [];

export function notifyProvisioners(world: World): void {
  for (const provisioner of provisionersIn(world)) provisioner.onCloudChange(world);
}
