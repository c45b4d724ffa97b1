// Carries a decision out: taint the nodes, buy their replacements, and delete the nodes once those are initialized.

import { nodeRef } from "../../../api/ref.ts";
import type { DisruptionReason } from "../../../api/shapes/karpenter.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Change, Component } from "../../../engine/component.ts";
import type { EventId } from "../../../engine/event-log.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { MINUTE_MS } from "../../../support/duration.ts";
import { counted, listed } from "../../../support/phrases.ts";
import { markedForDeletion, nodeClaims } from "../node-claims.ts";
import { launch, type Purchase } from "../provisioning/launch.ts";
import { nominate } from "../provisioning/nominations.ts";
import type { ClusterState, StateNode } from "../scheduling/cluster-state.ts";
import type { Plan } from "../scheduling/simulate.ts";
import { setDisruptedTaint } from "../termination/taint.ts";
import { terminate } from "../termination/terminate.ts";

const NAME = "karpenter-replacement";
const PATIENCE_MS = 10 * MINUTE_MS;
/** Upstream asks every second. */
const MEAN_POLL_DELAY_MS = 500;

/** Plain data, since it waits in a table to be checked again. */
export interface Command {
  reason: DisruptionReason;
  nodes: readonly string[];
  replacements: readonly Purchase[];
  /** The other nodes that are to take pods. */
  countsOn: readonly string[];
}

export const commandOf = (
  reason: DisruptionReason,
  nodes: readonly StateNode[],
  plan: Plan | undefined,
  replacements: Purchase[],
): Command => ({
  reason,
  nodes: nodes.map(({ name }) => name),
  replacements,
  countsOn: plan?.existing.map(({ state }) => state.name) ?? [],
});

/** By the name of its first node. */
const underWay = new Table<
  Pick<Command, "reason" | "nodes"> & { awaited: string[]; givesUpAtMs: number; cause: EventId }
>("karpenter-commands");

export function describeCommand({ reason, nodes, replacements }: Command): string {
  const what =
    replacements.length > 0
      ? `replace ${listed(nodes)} with ${counted(replacements.length, "new node")}`
      : `delete ${listed(nodes)}`;
  return `${what} (${reason})`;
}

/** False when a replacement could not be had, and nothing is disrupted. */
export function startCommand(state: ClusterState, command: Command): boolean {
  const { world, config } = state;
  const { reason, nodes, replacements, countsOn } = command;
  const cause = world.report({
    type: "Note",
    reason: "DisruptionDecided",
    object: nodeRef(nodes[0]!),
    message: `Karpenter will ${describeCommand(command)}`,
    detail: { reason },
  });
  world.cause = cause;
  const launched = launch(state, replacements, `to replace ${listed(nodes)} (${reason})`);
  const awaited = launched.filter((name) => name !== undefined);
  if (awaited.length < launched.length) return false;
  nominate(world, config.flags, countsOn, false);
  underWay.set(world, nodes[0]!, { reason, nodes, awaited, givesUpAtMs: world.nowMs + PATIENCE_MS, cause });
  for (const name of nodes) {
    markedForDeletion.set(world, name, true);
    setDisruptedTaint(world, name, true);
  }
  world.wake(NAME, nodes[0]!);
  return true;
}

function follow(key: string, world: World): void {
  const command = underWay.get(world, key);
  if (!command) return;
  const { reason, nodes, awaited, givesUpAtMs, cause } = command;
  const claims = awaited.map((name) => nodeClaims.get(world, name));
  const isReady = claims.every((claim) => claim?.initializedAtMs !== undefined);
  if (!isReady && !claims.includes(undefined) && world.nowMs < givesUpAtMs) {
    world.wakeAt(NAME, key, givesUpAtMs);
    return;
  }
  underWay.delete(world, key);
  world.cancelTimer(NAME, key);
  world.cause = cause;
  for (const name of nodes) {
    if (isReady) terminate(world, name, reason);
    else if (world.store.get(nodeRef(name))?.metadata.deletionTimestamp === undefined && nodeClaims.get(world, name)) {
      world.report({
        type: "Note",
        reason: "DrainAbandoned",
        object: nodeRef(name),
        message: "its replacement was not initialized in time",
      });
      markedForDeletion.delete(world, name);
      setDisruptedTaint(world, name, false);
    }
  }
}

export const replacements: Component = {
  name: NAME,
  watches: {
    Node({ object: { metadata } }: Change<Node>, world) {
      for (const [key, { awaited }] of underWay.rows(world))
        if (awaited.includes(metadata.name)) world.wakeAt(NAME, key, world.nowMs + MEAN_POLL_DELAY_MS);
    },
  },
  step: follow,
};
