// Finding the nodes that the cluster could do without, all at the same time.

import { nodeRef, type Ref, refOf } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { replicaKey } from "../../../scheduler/cache/pod-signature.ts";
import { compareText } from "../../../support/json.ts";
import { type ClusterState, type NodeGroupState, roomBelow } from "../cluster-state.ts";
import type { Scan } from "../scan.ts";
import { annotationOf, belongsToNode, countsAsReady, TO_BE_DELETED, withTaint } from "../taints-and-annotations.ts";
import { nodeSignature } from "../templates.ts";
import type { ScaleDownCandidate, Unneeded } from "./candidate.ts";
import { cooldownsOf } from "./cooldown.ts";
import { isBeingDeleted } from "./deletion.ts";
import { type BlockingPod, getPodsToMove, RemainingPdbTracker } from "./drain-rules.ts";
import { nodesAwaitingRecheck, recheckLater } from "./rechecks.ts";
import { isKnownBusy, rememberBusy, utilizationOf } from "./utilization.ts";

const unneededSince = new Table<{ sinceAtMs: number }>("autoscaler-unneeded", { followsObject: true });

export const unneededSinceMs = (world: World, node: Ref): number | undefined =>
  unneededSince.get(world, node)?.sinceAtMs;

export function keepUnneeded(world: World, unneeded: readonly Unneeded[]): void {
  const kept = new Map(unneeded.map(({ node, sinceAtMs }) => [refOf(node), sinceAtMs]));
  for (const [ref] of unneededSince.rows(world)) if (!kept.delete(ref)) unneededSince.delete(world, ref);
  for (const [ref, sinceAtMs] of kept) unneededSince.set(world, ref, { sinceAtMs });
}

/** Equal for nodes of which it cannot matter which one goes. */
export function candidateSignature({ node, own, podsToMove }: ScaleDownCandidate): string {
  return own.group.name + nodeSignature(node) + podsToMove.map(replicaKey).sort(compareText).join();
}

export const candidateName = ({ node }: ScaleDownCandidate): string => node.metadata.name;

function candidatesOf(scan: Scan, own: NodeGroupState, passedOver: ReadonlySet<Ref>): ScaleDownCandidate[] {
  const { world, flags, snapshot } = scan;
  if (roomBelow(own) <= 0) return [];
  const pauses = flags["scale-down-delay-type-local"] ? cooldownsOf(world, flags, own.group) : [];
  if (!pauses.every(({ endsAtMs }) => scan.hasReached(endsAtMs))) return [];
  const starting = new Set(own.starting);
  return own.nodes
    .filter((node) => !isKnownBusy(scan, node))
    .flatMap((node) => {
      const ref = refOf(node);
      if (starting.has(node) || passedOver.has(ref) || isBeingDeleted(world, ref)) return [];
      if (annotationOf(node, "scale-down-disabled") === "true") return [];
      if (!flags["scale-down-unready-enabled"] && !countsAsReady(node, flags)) return [];
      const utilization = utilizationOf(scan, node);
      if (utilization.share > utilization.threshold) {
        rememberBusy(scan, node);
        return [];
      }
      const podsToMove = snapshot.podsOn(node.metadata.name).filter((pod) => !belongsToNode(pod));
      return [{ node, own, utilization, podsToMove, sinceAtMs: unneededSinceMs(world, ref) }];
    });
}

/** Empty nodes, then those that were unneeded at the last scan, then the rest. */
function* inTrialOrder(scan: Scan, candidates: ScaleDownCandidate[]): Generator<ScaleDownCandidate> {
  const since = ({ sinceAtMs }: ScaleDownCandidate) => sinceAtMs ?? scan.world.nowMs;
  candidates.sort((a, b) => since(a) - since(b) || compareText(candidateName(b), candidateName(a)));
  const occupied = candidates.filter(({ podsToMove }) => podsToMove.length > 0);
  yield* candidates.filter(({ podsToMove }) => podsToMove.length === 0);
  yield* occupied.filter(({ sinceAtMs }) => sinceAtMs !== undefined);
  const fresh = occupied.filter(({ sinceAtMs }) => sinceAtMs === undefined);
  // A node that its own pods hold fails wherever it comes, so its place is no choice.
  const budgets = new RemainingPdbTracker(scan);
  const held = new Set(fresh.filter((one) => getPodsToMove(scan, candidateName(one), budgets).blocks.length > 0));
  const open = fresh.filter((one) => !held.has(one));
  yield* scan.inAnyOrder("removal trial", open, candidateSignature, candidateName);
  yield* held;
}

/**
 * Moves the pods off the node in the snapshot, and gives those that find no place. Meanwhile the node stays, empty and
 * tainted, so it still counts as a domain of their spread constraints.
 */
export function* podsLeftOver(scan: Scan, node: Node, pods: readonly Pod[], preferences: Preference[]): Generator<Pod> {
  const { snapshot } = scan;
  snapshot.replaceWithEmpty(withTaint(node, TO_BE_DELETED));
  const isPlaced = (pod: Pod) =>
    preferences.some((accepts) => snapshot.placeAnywhere(pod, (name) => name !== node.metadata.name && accepts(name)));
  for (const pod of pods) if (!isPlaced(pod)) yield pod;
}

/** Which nodes to try; the next one applies when none of them fits. */
type Preference = (nodeName: string) => boolean;

/** Copies of templates are not among them. */
export const isDestination = ({ world }: Scan, nodeName: string): boolean =>
  world.store.get(nodeRef(nodeName)) !== undefined && !isBeingDeleted(world, nodeRef(nodeName));

/** Upstream looks no further ahead than it could delete, and lets the list grow by only so much at each scan. */
function mostUnneeded({ flags, world }: Scan): number {
  const atOnce = flags["max-scale-down-parallelism"];
  const scansToRipen = Math.max(1, Math.floor(flags["scale-down-unneeded-time"] / flags["scan-interval"]));
  return Math.min(unneededSince.size(world) + 2 * atOnce, atOnce * (scansToRipen + 1));
}

function allLiftedAfterMs(blocks: readonly BlockingPod[]): number | undefined {
  const lifted = blocks.filter(({ lastsUntilMs }) => lastsUntilMs !== undefined);
  return lifted.length > 0 ? Math.max(...lifted.map(({ lastsUntilMs }) => lastsUntilMs!)) : undefined;
}

export function findUnneeded(scan: Scan, clusterState: ClusterState, clusterHasChanged: boolean): Unneeded[] {
  const { world, snapshot } = scan;
  const passedOver = nodesAwaitingRecheck(scan, clusterHasChanged);
  const candidates = clusterState.groups.flatMap((own) => candidatesOf(scan, own, passedOver));
  if (candidates.length === 0) return [];
  const [budgets, most] = [new RemainingPdbTracker(scan), mostUnneeded(scan)];
  // Upstream remembers where each pod went last time, which keeps pods off the other nodes that it means to remove.
  const leaving = new Set(candidates.filter(({ sinceAtMs }) => sinceAtMs !== undefined).map(candidateName));
  const preferences: Preference[] = [(name) => !leaving.has(name) && isDestination(scan, name)];
  if (leaving.size > 0) preferences.push((name) => leaving.has(name) && isDestination(scan, name));

  const unneeded: Unneeded[] = [];
  for (const candidate of inTrialOrder(scan, candidates)) {
    if (unneeded.length >= most) {
      if (most > unneededSince.size(world)) scan.scanAgain();
      break;
    }
    const { node, sinceAtMs = world.nowMs } = candidate;
    const { moving, blocks } = getPodsToMove(scan, node.metadata.name, budgets);
    const allFit = () => podsLeftOver(scan, node, moving, preferences).next().done === true;
    if (blocks.length > 0 || (moving.length > 0 && !snapshot.tentatively(allFit, Boolean))) {
      recheckLater(scan, refOf(node), allLiftedAfterMs(blocks));
      continue;
    }
    snapshot.removeNode(node.metadata.name);
    unneeded.push({ ...candidate, sinceAtMs, needsDrain: moving.length > 0, isRisky: !budgets.spendOn(moving) });
  }
  return unneeded;
}
