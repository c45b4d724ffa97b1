// What the VPA's updater and the descheduler share: going through pods in upstream's order, and evicting one.

import { isReady } from "../api/conditions.ts";
import type { NormalReason } from "../api/events.ts";
import { refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { isPod } from "../api/workload.ts";
import { evictionRefusal, evictPod } from "../controllers/disruption/eviction.ts";
import { inAnyOrder } from "../engine/choices/any-order.ts";
import type { World } from "../engine/world.ts";
import { replicaKey } from "../scheduler/cache/pod-signature.ts";
import { groupBy } from "../support/collections.ts";

/** Compared item by item; the lowest goes first. */
export type Rank = readonly number[];

const compareRanks = (a: Rank, b: Rank) => a.reduce((order, value, at) => order || value - b[at]!, 0);

const signatureOf = (object: KubeObject) =>
  isPod(object)
    ? `${replicaKey(object)} ${object.spec.nodeName} ${isReady(object)} ${object.metadata.creationTimestamp}`
    : refOf(object);

/** By rank, with ties left to the chooser. It is lazy, so that what is never reached costs no choice. */
export function* inRankOrder<T extends KubeObject>(
  world: World,
  subject: string,
  objects: readonly T[],
  rankOf: (object: T) => Rank = () => [],
): Generator<T> {
  const ranked = objects
    .map((object) => ({ object, rank: rankOf(object) }))
    .sort((a, b) => compareRanks(a.rank, b.rank));
  for (const tied of groupBy(ranked, ({ rank }) => rank.join()).values()) {
    const kins = groupBy(
      tied.map(({ object }) => object),
      signatureOf,
    );
    yield* inAnyOrder(world, "tie", subject, [...kins.values()], refOf);
  }
}

export interface Eviction {
  /** Of the evictor's own event on the pod. */
  reason: NormalReason;
  message: string;
  /** What the evictor saw, in one sentence. */
  why: string;
  gracePeriodSeconds?: number;
}

/** False when the pod's disruption budget refuses. */
export function tryEviction(world: World, pod: Pod, { reason, message, why, gracePeriodSeconds }: Eviction): boolean {
  if (evictionRefusal(world, pod)) return false;
  const [object, { cause }] = [refOf(pod), world];
  world.cause = world.report({ type: "Note", reason: "ChosenForEviction", object, message: why });
  world.cause = world.report({ type: "Normal", reason, object, message });
  const { evicted } = evictPod(world, object, { gracePeriodSeconds });
  world.cause = cause;
  return evicted;
}
