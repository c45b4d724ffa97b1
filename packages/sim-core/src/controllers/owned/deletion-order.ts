// Which pods a controller gives up first.

import { conditionOf, isReady } from "../../api/conditions.ts";
import { isSidecar } from "../../api/pod/traits.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Timestamp } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { inAnyOrder, take } from "../../engine/choices/any-order.ts";
import type { World } from "../../engine/world.ts";
import { replicaKey } from "../../scheduler/cache/pod-signature.ts";
import { groupBy } from "../../support/collections.ts";

/** Pods with a lower value go first. A criterion that gives `undefined` for a group ends its ranking in a tie. */
export type Criterion = (group: readonly Pod[], world: World) => ((pod: Pod) => number) | undefined;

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
const byAge =
  (timeOf: (pod: Pod) => Timestamp | undefined, scale: (ageMs: number) => number): Criterion =>
  (_group, { nowMs, wiring }) =>
  (pod) => {
    const time = timeOf(pod);
    return time ? scale(nowMs - wiring.calendar.instantOf(time)) : Number.NEGATIVE_INFINITY;
  };

/** Ages within the same power of two, in nanoseconds, count as equal. */
const ageBucket = (ageMs: number) => (ageMs > 0 ? Math.floor(Math.log2(ageMs * NANOS_PER_MS)) : -1);

const createdAt = (pod: Pod) => pod.metadata.creationTimestamp;
const restartsRank = (pod: Pod) => -mostRestarts(pod.status.containerStatuses);

const BEFORE_CROWDING: Criterion[] = [
  ...LEAST_STARTED,
  always((pod) => Number(pod.metadata.annotations?.[DELETION_COST_ANNOTATION] ?? 0) || 0),
];

const AFTER_CROWDING: Criterion[] = [
  byAge(readySince, ageBucket),
  // Different times in one bucket are ordered by UID, which is to say by chance.
  (group) => (group.every((pod) => readySince(pod) === readySince(group[0]!)) ? restartsRank : undefined),
  always((pod) => -sidecarRestarts(pod)),
  byAge(createdAt, ageBucket),
];

/** `podsOnNode` counts the pods of the whole Deployment, once, before any is deleted. */
export const replicaSetOrder = (podsOnNode: ReadonlyMap<string | undefined, number>): Criterion[] => [
  ...BEFORE_CROWDING,
  always((pod) => -(podsOnNode.get(pod.spec.nodeName) ?? 0)),
  ...AFTER_CROWDING,
];

export const JOB_ORDER: Criterion[] = [
  ...LEAST_STARTED,
  byAge(readySince, Number),
  always(restartsRank),
  always((pod) => -sidecarRestarts(pod)),
  byAge(createdAt, Number),
];

/** The first `count` pods in that order. Only a tie that straddles the cut is put to the chooser. */
export function firstToDelete(world: World, owner: Ref, pods: Pod[], count: number, order: Criterion[]): Pod[] {
  let chosen: Pod[] = [];
  let undecided = pods;
  for (const criterion of order) {
    if (chosen.length + undecided.length <= count) break;
    const value = criterion(undecided, world);
    if (!value) break;
    const first = value(undecided[0]!);
    if (undecided.every((pod) => value(pod) === first)) continue;
    const byValue = groupBy(undecided, value);
    for (const rank of [...byValue.keys()].sort((a, b) => a - b)) {
      undecided = byValue.get(rank)!;
      if (chosen.length + undecided.length >= count) break;
      chosen = chosen.concat(undecided);
    }
  }
  return chosen.concat(anyOf(world, owner, undecided, count - chosen.length));
}

/** Equally ranked pods with one replica key in the same place are one option. */
function anyOf(world: World, owner: Ref, pods: Pod[], count: number): Pod[] {
  if (count >= pods.length) return pods;
  const places = [
    ...groupBy(pods, (pod) => `${pod.spec.nodeName ?? pod.status.nominatedNodeName} ${replicaKey(pod)}`).values(),
  ];
  return take(inAnyOrder(world, "deletion", owner, places, refOf), count);
}
