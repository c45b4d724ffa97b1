// Choosing which of the unneeded nodes go now, and marking the others.

import { refOf } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import { countOf, sumOf } from "../../../support/collections.ts";
import { type ClusterState, type NodeGroupState, roomBelow } from "../cluster-state.ts";
import { capacityOf, LIMITED_RESOURCES, type LimitedResource, limitOf } from "../limits.ts";
import type { Scan } from "../scan.ts";
import {
  countsAsReady,
  DELETION_CANDIDATE,
  hasTaint,
  TO_BE_DELETED,
  withoutTaint,
  withTaint,
} from "../taints-and-annotations.ts";
import type { Unneeded } from "./candidate.ts";
import { cooldownsOf, startCooldown } from "./cooldown.ts";
import { deletionsUnderWay, isBeingDeleted, startDeletion } from "./deletion.ts";
import { candidateName, candidateSignature, findUnneeded, keepUnneeded } from "./unneeded.ts";

/** The flag that says how long the node must have been unneeded. */
export const waitingFlagOf = ({ flags }: Scan, node: Node) =>
  countsAsReady(node, flags) ? "scale-down-unneeded-time" : "scale-down-unready-time";

export const spareNodesOf = ({ world }: Scan, own: NodeGroupState): number =>
  roomBelow(own) - sumOf(own.sharing, ({ nodes }) => countOf(nodes, (node) => isBeingDeleted(world, refOf(node))));

/** What the cluster has above the minimum of `cores-total` or `memory-total`. */
export function spareCapacityOf({ flags }: Scan, { nodes }: ClusterState, resource: LimitedResource): number {
  const total = sumOf(nodes, (node) => (hasTaint(node, TO_BE_DELETED) ? 0 : capacityOf(node, resource)));
  return total - limitOf(flags, resource, "min");
}

function isUnneededLongEnough(scan: Scan, { node, own, sinceAtMs }: Unneeded): boolean {
  const { world, flags } = scan;
  return (
    scan.isAfter(sinceAtMs + flags[waitingFlagOf(scan, node)]) &&
    cooldownsOf(world, flags, own.group).every(({ endsAtMs }) => scan.hasReached(endsAtMs))
  );
}

function chooseDeletions(scan: Scan, clusterState: ClusterState, ripe: readonly Unneeded[]): Unneeded[] {
  const { world, flags } = scan;
  const underWay = deletionsUnderWay(world);
  const spareNodes = new Map(clusterState.groups.map((own) => [own.sharing, spareNodesOf(scan, own)]));
  const spare = {
    cpu: spareCapacityOf(scan, clusterState, "cpu"),
    memory: spareCapacityOf(scan, clusterState, "memory"),
  };
  const canSpare = ({ node, own }: Unneeded) =>
    spareNodes.get(own.sharing)! > 0 &&
    LIMITED_RESOURCES.every((resource) => capacityOf(node, resource) <= spare[resource]);
  let slots = flags["max-scale-down-parallelism"] - underWay.all;
  let drainSlots = flags["max-drain-parallelism"] - underWay.drains;
  const chosen: Unneeded[] = [];

  const takeFrom = (needsDrain: boolean, isRisky: boolean) => {
    const hasSlot = () => slots > 0 && (!needsDrain || drainSlots > 0);
    if (!hasSlot()) return;
    const tier = ripe.filter((one) => one.needsDrain === needsDrain && one.isRisky === isRisky && canSpare(one));
    for (const one of scan.inAnyOrder("scale-down", tier, candidateSignature, candidateName)) {
      if (!canSpare(one)) continue;
      chosen.push(one);
      spareNodes.set(one.own.sharing, spareNodes.get(one.own.sharing)! - 1);
      for (const resource of LIMITED_RESOURCES) spare[resource] -= capacityOf(one.node, resource);
      slots--;
      if (needsDrain) drainSlots--;
      if (!hasSlot()) return;
    }
  };
  takeFrom(false, false);
  takeFrom(true, false);
  takeFrom(true, true);
  return chosen;
}

/** Taints are taken off before any is put on. Each write wakes the loop, so what is over the budget follows. */
function updateSoftTaints({ world, flags }: Scan, clusterState: ClusterState, unneeded: readonly Unneeded[]): void {
  const wanted = new Set(unneeded.map(({ node }) => node));
  const isOutOfDate = (node: Node) =>
    hasTaint(node, DELETION_CANDIDATE) !== wanted.has(node) && !isBeingDeleted(world, refOf(node));
  const toClear = clusterState.groups.flatMap(({ nodes }) => nodes).filter((node) => !wanted.has(node));
  for (const node of [...toClear, ...wanted].filter(isOutOfDate).slice(0, flags["max-bulk-soft-taint-count"])) {
    world.write(wanted.has(node) ? withTaint(node, DELETION_CANDIDATE) : withoutTaint(node, DELETION_CANDIDATE));
  }
}

export function scaleDown(
  scan: Scan,
  clusterState: ClusterState,
  clusterHasChanged: boolean,
  mayDelete: boolean,
): void {
  const { world, flags } = scan;
  const unneeded = findUnneeded(scan, clusterState, clusterHasChanged);
  keepUnneeded(world, unneeded);
  const ripe = mayDelete ? unneeded.filter((one) => isUnneededLongEnough(scan, one)) : [];
  for (const one of ripe.length > 0 ? chooseDeletions(scan, clusterState, ripe) : []) {
    if (startDeletion(world, flags, one)) {
      startCooldown(world, flags, "scale-down-delay-after-failure", one.own.group);
      break;
    }
    if (!flags["scale-down-delay-type-local"]) {
      startCooldown(world, flags, "scale-down-delay-after-delete", one.own.group);
    }
  }
  updateSoftTaints(scan, clusterState, unneeded);
}
