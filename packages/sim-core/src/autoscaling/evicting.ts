// What the VPA's updater and the descheduler share: going through pods in upstream's order, and evicting one.

import { isReady } from "../api/conditions.ts";
import type { NormalReason } from "../api/events.ts";
import { refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { isPod } from "../api/workload.ts";
import { evictAdmitted, evictionRefusal } from "../controllers/disruption/eviction.ts";
import { inAnyOrder } from "../engine/choices/any-order.ts";
import { every, noteRefusal } from "../engine/refused-requests.ts";
import { retryLater } from "../engine/retry.ts";
import { reviewEviction } from "../engine/subresources.ts";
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
  evictor: Evictor;
}

/** Who asks, and the turn of its loop that asks again. */
export interface Evictor {
  requester: string;
  component: string;
  key: string;
  periodMs: number;
}

/** False when admission or the pod's disruption budget refuses. */
export function tryEviction(world: World, pod: Pod, eviction: Eviction): boolean {
  const { reason, message, why, gracePeriodSeconds, evictor } = eviction;
  const [object, { cause }] = [refOf(pod), world];
  const refusal = reviewEviction(world, pod, evictor.requester);
  if (refusal) {
    noteRefusal(world, object, `The eviction of ${object} by ${evictor.requester}`, refusal);
    retryLater(world, evictor.component, evictor.key, every(evictor.periodMs), refusal);
  }
  if (refusal || evictionRefusal(world, pod)) return false;
  world.cause = world.report({ type: "Note", reason: "ChosenForEviction", object, message: why });
  world.cause = world.report({ type: "Normal", reason, object, message });
  const stored = world.store.get<Pod>(object);
  const isEvicted = !stored || evictAdmitted(world, stored, { gracePeriodSeconds }).evicted;
  world.cause = cause;
  return isEvicted;
}
