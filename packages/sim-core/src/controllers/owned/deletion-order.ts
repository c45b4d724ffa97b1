// Which pods a controller gives up first.

import { inAnyOrder, take } from "../../engine/any-order.ts";
import type { World } from "../../engine/world.ts";
import { entryOf, groupBy } from "../../objects/collections.ts";
import { conditionOf, isReady } from "../../objects/conditions.ts";
import { isSidecar } from "../../objects/pod-traits.ts";
import { type Ref, refOf } from "../../objects/ref.ts";
import type { Timestamp } from "../../objects/shapes/meta.ts";
import type { Pod } from "../../objects/shapes/pod.ts";
import { kinOf } from "../../scheduler/likeness.ts";

/** Pods with a lower value go first. A criterion that gives `undefined` for a group ends its ranking in a tie. */
export type Criterion = (group: readonly Pod[]) => ((pod: Pod) => number) | undefined;

const DELETION_COST_ANNOTATION = "controller.kubernetes.io/pod-deletion-cost";
const PHASE_ORDER: Record<string, number> = { Unknown: 1, Running: 2 };
const NANOS_PER_MS = 1e6;

const always =
  (value: (pod: Pod) => number): Criterion =>
  () =>
    value;
const readySince = (pod: Pod) => (isReady(pod) ? conditionOf(pod, "Ready")?.lastTransitionTime : undefined);

const LEAST_STARTED: Criterion[] = [
  always((pod) => (pod.spec.nodeName ? 1 : 0)),
  always((pod) => PHASE_ORDER[pod.status.phase ?? ""] ?? 0),
  always((pod) => (isReady(pod) ? 1 : 0)),
];

const mostRestarts = (statuses: Pod["status"]["containerStatuses"] = []) =>
  statuses.reduce((most, { restartCount = 0 }) => Math.max(most, restartCount), 0);

function sidecarRestarts({ spec, status }: Pod): number {
  const sidecars = spec.initContainers?.filter(isSidecar).map(({ name }) => name);
  return mostRestarts(status.initContainerStatuses?.filter(({ name }) => sidecars?.includes(name)));
}

/** Younger first, by the age as `scale` sees it; a pod with no such time is the youngest. */
function byAge(world: World, timeOf: (pod: Pod) => Timestamp | undefined, scale: (ageMs: number) => number): Criterion {
  const known = new Map<Timestamp, number>();
  return always((pod) => {
    const time = timeOf(pod);
    if (!time) return Number.NEGATIVE_INFINITY;
    return entryOf(known, time, () => scale(world.nowMs - world.wiring.calendar.instantOf(time)));
  });
}

/** Ages within the same power of two, in nanoseconds, count as equal. */
const ageBucket = (ageMs: number) => (ageMs > 0 ? Math.floor(Math.log2(ageMs * NANOS_PER_MS)) : -1);

/** `podsOnNode` counts the pods of the whole Deployment, once, before any is deleted. */
export function replicaSetOrder(world: World, podsOnNode: ReadonlyMap<string | undefined, number>): Criterion[] {
  return [
    ...LEAST_STARTED,
    always((pod) => Number(pod.metadata.annotations?.[DELETION_COST_ANNOTATION]) || 0),
    always((pod) => -(podsOnNode.get(pod.spec.nodeName) ?? 0)),
    byAge(world, readySince, ageBucket),
    // Different times in one bucket are ordered by UID, which is to say by chance.
    (group) =>
      group.every((pod) => readySince(pod) === readySince(group[0]!))
        ? (pod) => -mostRestarts(pod.status.containerStatuses)
        : undefined,
    always((pod) => -sidecarRestarts(pod)),
    byAge(world, (pod) => pod.metadata.creationTimestamp, ageBucket),
  ];
}

export function jobOrder(world: World): Criterion[] {
  return [
    ...LEAST_STARTED,
    byAge(world, readySince, Number),
    always((pod) => -mostRestarts(pod.status.containerStatuses)),
    always((pod) => -sidecarRestarts(pod)),
    byAge(world, (pod) => pod.metadata.creationTimestamp, Number),
  ];
}

/** The first `count` pods in that order. Only a tie that straddles the cut is put to the chooser. */
export function firstToDelete(world: World, owner: Ref, pods: Pod[], count: number, order: Criterion[]): Pod[] {
  let chosen: Pod[] = [];
  let undecided = pods;
  for (const criterion of order) {
    if (chosen.length + undecided.length <= count) break;
    const value = criterion(undecided);
    if (!value) break;
    const first = value(undecided[0]!);
    if (undecided.every((pod) => value(pod) === first)) continue;
    for (const [, group] of [...groupBy(undecided, value)].sort(([a], [b]) => a - b)) {
      undecided = group;
      if (chosen.length + group.length >= count) break;
      chosen = chosen.concat(group);
    }
  }
  return chosen.concat(anyOf(world, owner, undecided, count - chosen.length));
}

/** Equally ranked pods of one kin in the same place are one option. */
function anyOf(world: World, owner: Ref, pods: Pod[], count: number): Pod[] {
  if (count >= pods.length) return pods;
  const places = [
    ...groupBy(pods, (pod) => `${pod.spec.nodeName ?? pod.status.nominatedNodeName} ${kinOf(pod)}`).values(),
  ];
  return take(inAnyOrder(world, "deletion", owner, places, refOf), count);
}
