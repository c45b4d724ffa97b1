// A rolling upgrade. With surge, a new node comes up before the old one is drained and deleted; without, the node
// is drained, goes down, and comes back under its own name.

import type { NoteReason } from "../../api/events.ts";
import { isPoolTaint } from "../../api/node-state.ts";
import { nameOfRef, nodeRef, type Ref } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import { HOSTNAME_LABEL } from "../../api/well-known.ts";
import type { Change, Component } from "../../engine/component.ts";
import { liftRefusal, standRefused } from "../../engine/refused-requests.ts";
import { CONTROLLER_BACKOFF } from "../../engine/retry.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { countOf, groupBy } from "../../support/collections.ts";
import { formatDuration } from "../../support/duration.ts";
import { abandonDrain, awaitsCordon, setCordon, startDrain } from "../disruption/drain.ts";
import { drains, podsLeftOn } from "../disruption/drain-state.ts";
import { failNode, recoverNode } from "./health.ts";
import { collect } from "./pod-collector.ts";
import { removeMachine } from "./removal.ts";

export interface UpgradePlan {
  /** Tells apart upgrades that run side by side. */
  selector: string;
  surge: number;
  maxUnavailable: number;
  downtimeMs: number;
  drainTimeoutMs?: number;
}

interface NodeUpgrade {
  plan: UpgradePlan;
  stage: "waiting" | "booting" | "draining" | "down" | "uncordoning";
  surges?: boolean;
}

/** Starts the turns that there is room for. */
const NAME = "upgrade";
/** Moves one node on to its next stage. */
const NODE_UPGRADE = "node-upgrade";

const nodeUpgrades = new Table<NodeUpgrade>("upgrade-turns", { followsObject: true });

export const awaitsUpgrade = (world: World, node: Ref): boolean =>
  ["waiting", "booting"].includes(nodeUpgrades.get(world, node)?.stage ?? "");

export function startUpgrade(world: World, nodes: readonly Ref[], plan: UpgradePlan): void {
  for (const node of nodes)
    if (!nodeUpgrades.get(world, node)) nodeUpgrades.set(world, node, { plan, stage: "waiting" });
  world.wake(NAME, plan.selector);
}

function startNodeUpgrades(selector: string, world: World): void {
  const rows = nodeUpgrades.rows(world).filter(([, { plan }]) => plan.selector === selector);
  const byWaiting = groupBy(rows, ([, { stage }]) => stage === "waiting");
  const [waiting = [], busy = []] = [byWaiting.get(true), byWaiting.get(false)];
  const plan = waiting[0]?.[1].plan;
  if (!plan) return;
  for (const surges of [true, false]) {
    let room = (surges ? plan.surge : plan.maxUnavailable) - countOf(busy, ([, turn]) => turn.surges === surges);
    const takesAll = room >= waiting.length;
    for (; room > 0 && waiting.length > 0; room--) {
      const next = takesAll
        ? waiting[0]!
        : world.choose("tie", "next node to upgrade", waiting, ([ref]) => nameOfRef(ref));
      waiting.splice(waiting.indexOf(next), 1);
      if (surges) enter(world, next[0], { plan, stage: "booting", surges }, plan.downtimeMs);
      else drain(world, next[0], { plan, stage: "draining", surges });
    }
  }
}

function enter(world: World, ref: Ref, turn: NodeUpgrade, lastsMs: number | undefined): void {
  nodeUpgrades.set(world, ref, turn);
  if (lastsMs !== undefined) world.wakeAt(NODE_UPGRADE, ref, world.nowMs + lastsMs);
}

function drain(world: World, ref: Ref, turn: NodeUpgrade): void {
  startDrain(world, ref, { retries: true });
  enter(world, ref, { ...turn, stage: "draining" }, turn.plan.drainTimeoutMs);
}

function addReplacement(world: World, old: Node): void {
  let name = `${old.metadata.name}-new`;
  while (world.store.get(nodeRef(name))) name += "-new";
  const { labels, annotations } = old.metadata;
  const taints = old.spec.taints?.filter(isPoolTaint);
  const creationTimestamp = world.timestamp;
  world.report({
    type: "Note",
    reason: "SurgeNodeReady",
    object: nodeRef(name),
    message: `replaces ${old.metadata.name}`,
  });
  const csiNode = world.store.find("CSINode", undefined, old.metadata.name);
  if (csiNode) world.write({ ...csiNode, metadata: { name } });
  world.write<Node>({
    ...old,
    metadata: {
      name,
      uid: world.nextUid(),
      creationTimestamp,
      annotations,
      labels: { ...labels, [HOSTNAME_LABEL]: name },
    },
    spec: { taints: taints?.length ? taints : undefined },
    status: {
      capacity: old.status.capacity,
      allocatable: old.status.allocatable,
      conditions: [{ type: "Ready", status: "True", lastTransitionTime: creationTimestamp }],
    },
  });
}

/** The node is switched off under the pods that the drain could not move. */
function cutShort(world: World, ref: Ref, turn: NodeUpgrade): void {
  const pods = podsLeftOn(world, ref);
  // Out of the draining stage first, so that the end of this drain does not wake the turn again.
  nodeUpgrades.set(world, ref, { ...turn, stage: "down" });
  world.cause = abandonDrain(world, ref, `timed out after ${formatDuration(turn.plan.drainTimeoutMs!)}`);
  const message = "Pod was terminated in response to imminent node shutdown.";
  for (const pod of pods) collect(world, pod, { reason: "TerminationByKubelet", message });
}

/** A node that stays cordoned keeps its turn, and so holds up the others. */
function uncordon(world: World, ref: Ref, turn: NodeUpgrade): void {
  const refusal = setCordon(world, ref, false);
  if (!refusal) {
    liftRefusal(world, NODE_UPGRADE, ref);
    return;
  }
  nodeUpgrades.set(world, ref, { ...turn, stage: "uncordoning" });
  standRefused(
    world,
    NODE_UPGRADE,
    ref,
    { what: `The upgrade's uncordon of ${nameOfRef(ref)}`, refusal },
    CONTROLLER_BACKOFF,
  );
}

function finish(world: World, ref: Ref, { plan }: NodeUpgrade, reason: NoteReason, message: string): void {
  world.cause = world.report({ type: "Note", reason, object: ref, message });
  nodeUpgrades.delete(world, ref);
  world.wake(NAME, plan.selector);
}

function advance(ref: Ref, world: World): void {
  const turn = nodeUpgrades.get(world, ref);
  if (!turn || world.timerOf(NODE_UPGRADE, ref) !== undefined) return;
  const node = world.store.get<Node>(ref)!;
  if (turn.stage === "booting") {
    addReplacement(world, node);
    drain(world, ref, turn);
  } else if (turn.stage === "down") {
    finish(world, ref, turn, "NodeUpgraded", "it is back");
    recoverNode(world, ref);
    uncordon(world, ref, turn);
  } else if (turn.stage === "uncordoning") {
    nodeUpgrades.delete(world, ref);
    world.wake(NAME, turn.plan.selector);
    uncordon(world, ref, turn);
  } else if (!node.spec.unschedulable && !awaitsCordon(world, ref))
    finish(world, ref, turn, "UpgradeSkipped", "it was uncordoned during its drain");
  else {
    if (drains.get(world, ref)) cutShort(world, ref, turn);
    if (turn.surges) {
      finish(world, ref, turn, "NodeUpgraded", "it is deleted, and its replacement stays");
      removeMachine(world, ref);
    } else {
      failNode(world, ref);
      enter(world, ref, { ...turn, stage: "down" }, turn.plan.downtimeMs);
    }
  }
}

const nodeUpgrader: Component = {
  name: NODE_UPGRADE,
  watches: {
    Node({ ref, after }: Change<Node>, world) {
      const turn = after ? undefined : nodeUpgrades.get(world, ref);
      if (!turn) return;
      world.cancelTimer(NODE_UPGRADE, ref);
      world.wake(NAME, turn.plan.selector);
    },
  },
  onEvent({ reason, object }, world) {
    if (reason !== "DrainFinished" && reason !== "DrainAbandoned") return;
    if (nodeUpgrades.get(world, object)?.stage === "draining") world.wakeAt(NODE_UPGRADE, object, world.nowMs);
  },
  step: advance,
};

export const upgradeComponents: Component[] = [{ name: NAME, step: startNodeUpgrades }, nodeUpgrader];
