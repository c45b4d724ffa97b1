// Which pods the autoscaler tries to help.

import { isTerminating, isUnschedulable } from "../../../api/pod/state.ts";
import { requestsOf } from "../../../api/pod/traits.ts";
import { controllerRefOf, nodeRef, refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { inAnyOrder } from "../../../engine/choices/any-order.ts";
import { nominatedNodeOf } from "../../../scheduler/cache/assignment.ts";
import { entryOf, groupBy } from "../../../support/collections.ts";
import { parseDuration, SECOND_MS } from "../../../support/duration.ts";
import { canonicalJson, compareText } from "../../../support/json.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import { AUTOSCALER } from "../config.ts";
import { nodesBeingDrained } from "../scale-down/deletion.ts";
import type { Scan } from "../scan.ts";
import { annotationOf, belongsToNode, GPU, isDaemonPod, isExpendable } from "../taints-and-annotations.ts";

const BURST_MS = 2 * SECOND_MS;
const GPU_BURST_MS = 30 * SECOND_MS;

/** Pods of one controller with the same labels and spec, so that one can stand for all. Never empty. */
export type AlikePods = readonly Pod[];

const textOf = memoByIdentity((value: object) => canonicalJson(value));
const ownerOf = (pod: Pod) => controllerRefOf(pod) ?? refOf(pod);

export function groupAlike(pods: readonly Pod[]): AlikePods[] {
  const ids = new Map<string, number>();
  const idOf = (value: object | undefined) => value && entryOf(ids, textOf(value), () => ids.size);
  const keyOf = (pod: Pod) => `${ownerOf(pod)} ${idOf(pod.metadata.labels)} ${idOf(pod.spec)}`;
  return [...groupBy(pods, keyOf).values()]
    .map((alike) => ({ alike, owner: ownerOf(alike[0]!) }))
    .sort((a, b) => compareText(a.owner, b.owner))
    .map(({ alike }) => alike);
}

/** Pods that the scheduler has given up on, and those that are about to lose their node to a scale-down. */
export function waitingPods({ world, flags, snapshot }: Scan): Pod[] {
  const leaving = nodesBeingDrained(world)
    .flatMap((name) => snapshot.podsOn(name))
    .filter((pod) => !belongsToNode(pod) && !isTerminating(pod));
  const refused = world.store.unboundPods().filter((pod) => isUnschedulable(pod) && !isExpendable(pod, flags));
  return [...refused, ...leaving];
}

/** A nomination to a node that is gone counts for nothing. */
export function nominatedNodeNameOf({ world }: Scan, pod: Pod): string | undefined {
  const name = nominatedNodeOf(pod);
  return name && world.store.get(nodeRef(name)) ? name : undefined;
}

/**
 * Puts the pods that need no further node into the snapshot, and gives the rest. Upstream takes those of one priority in
 * map order. That decides who is left once nodes are on their way, so then it is a choice, with the largest first.
 */
export function podsWithoutRoom(scan: Scan, waiting: readonly Pod[], expectsNodes: boolean): Pod[] {
  const { snapshot } = scan;
  const unplaced: Pod[] = [];
  for (const pod of waiting) {
    const nominated = nominatedNodeNameOf(scan, pod);
    if (nominated) snapshot.place(pod, nominated);
    else unplaced.push(pod);
  }
  const ranked = groupAlike(unplaced).map((pods) => {
    const { cpu = 0, memory = 0 } = requestsOf(pods[0]!.spec);
    return { pods, priority: pods[0]!.spec.priority ?? 0, cpu, memory };
  });
  ranked.sort((a, b) => b.priority - a.priority || b.cpu - a.cpu || b.memory - a.memory);
  const shuffled = (equals: typeof ranked) => [
    ...inAnyOrder(
      scan,
      "queue",
      AUTOSCALER,
      equals.map((set) => [set]),
      ({ pods }) => refOf(pods[0]!),
    ),
  ];
  return (expectsNodes ? [...groupBy(ranked, ({ priority }) => priority).values()].flatMap(shuffled) : ranked)
    .flatMap(({ pods }) => {
      const firstLeft = pods.findIndex((pod) => snapshot.placeAnywhere(pod) === undefined);
      return firstLeft < 0 ? [] : pods.slice(firstLeft);
    })
    .filter((pod) => !isDaemonPod(pod));
}

/** The pod is ignored up to and including this instant. */
export function heldBackUntilMs(scan: Scan, pod: Pod): number {
  const ownDelayMs = parseDuration(annotationOf(pod, "pod-scale-up-delay") ?? "0") ?? 0;
  return scan.instantOf(pod.metadata.creationTimestamp) + Math.max(scan.flags["new-pod-scale-up-delay"], ownDelayMs);
}

/** When all are new, more are likely to follow, and the loop waits to buy for them together. */
export function areAllNew(scan: Scan, pods: readonly Pod[]): boolean {
  const oldestAtMs = (some: readonly Pod[]) =>
    some.reduce((atMs, { metadata }) => Math.min(atMs, scan.instantOf(metadata.creationTimestamp)), scan.world.nowMs);
  const gpuPods = pods.filter(({ spec }) => requestsOf(spec)[GPU]);
  if (!scan.hasReached(oldestAtMs(pods) + BURST_MS)) return true;
  return gpuPods.length > 0 && !scan.hasReached(oldestAtMs(gpuPods) + GPU_BURST_MS);
}
