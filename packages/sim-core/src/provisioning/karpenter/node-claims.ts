// Karpenter's record of each machine that it has launched. A claim has the name of its node.

import type { Ref } from "../../api/ref.ts";
import type { Node, Taint } from "../../api/shapes/node.ts";
import type { EventId } from "../../engine/event-log.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

export interface Claim {
  pool: string;
  /** The node that is to come, until it registers. */
  booting?: Node;
  /** Absent until the node is Ready and free of its startup taints. */
  initializedAtMs?: number;
  startupTaints: readonly Taint[];
  createdAtMs: number;
  expireAfterMs?: number;
  gracePeriodMs?: number;
  /** Of its pool's template and node class as it was launched; absent where the input does not show them. */
  templateHash?: number;
  nodeClassHash?: number;
  /** The input says so, whatever the hashes. */
  wasDrifted?: boolean;
  /** Its NodeClaim, where the input has one. */
  object?: Ref;
  /** The event of its launch. */
  cause?: EventId;
}

/** By name. */
export const nodeClaims = new Table<Claim>("karpenter-claims");

/** By name: a disruption has chosen the node, or it is being terminated. */
export const markedForDeletion = new Table<true>("karpenter-marked-for-deletion");

/**
 * Karpenter tries existing nodes in the order of their names, which are random. Names here are not, so each new node
 * gets its place in this list from the chooser.
 */
const nameOrder = new Table<string[]>("karpenter-name-order");

export function nodeNamesInOrder(world: World): string[] {
  const nodes = world.store.list("Node").map(({ metadata }) => metadata.name);
  const present = new Set([...nodes, ...nodeClaims.rows(world).map(([name]) => name)]);
  const placed = (nameOrder.get(world, "") ?? []).filter((name) => present.delete(name));
  return [...placed, ...[...present].sort()];
}

/** Call it before the claim is recorded. */
export function placeInNameOrder(world: World, name: string): void {
  const order = nodeNamesInOrder(world);
  const places = [...order.keys(), order.length].reverse();
  const place = world.choose("tie", `name of ${name}`, places, (at) =>
    at < order.length ? `before ${order[at]}` : "last",
  );
  nameOrder.set(world, "", order.toSpliced(place, 0, name));
}

export function forgetClaim(world: World, name: string): void {
  nodeClaims.delete(world, name);
  markedForDeletion.delete(world, name);
  const order = nameOrder.get(world, "");
  if (order)
    nameOrder.set(
      world,
      "",
      order.filter((other) => other !== name),
    );
}
