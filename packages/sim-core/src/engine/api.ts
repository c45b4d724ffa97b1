// The verbs of the API server. Components create, update and delete through these, as real ones do.

import type { Refusal } from "../api/admission.ts";
import { withCondition } from "../api/conditions.ts";
import { withMetadata } from "../api/edits.ts";
import { groupOf, pluralOf } from "../api/kinds.ts";
import { type DisruptionReason, holdsNode, isFinished, isTerminating } from "../api/pod/state.ts";
import { makeRef, type Ref, refOf } from "../api/ref.ts";
import { revised } from "../api/revised.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { DEFAULT_GRACE_SECONDS, FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from "../api/well-known.ts";
import { isPod } from "../api/workload.ts";
import { SECOND_MS } from "../support/duration.ts";
import { deepEqual, deepFreeze } from "../support/json.ts";
import type { AdmissionRequest, Answer } from "./admission-request.ts";
import { generateName } from "./names.ts";
import { isRemoved } from "./removals.ts";
import type { World } from "./world.ts";

/** The admission chain. It decides; the caller stores. */
export type Admit = (request: AdmissionRequest, world: World) => Answer;

const storedNameOf = ({ apiVersion, kind, metadata }: KubeObject) =>
  `${[pluralOf(kind), groupOf(apiVersion)].filter(Boolean).join(".")} "${metadata.name || metadata.generateName}"`;

/** The API server's first admission step. */
function namespaceRefusal(world: World, object: KubeObject): Refusal | undefined {
  const name = object.metadata.namespace;
  if (name === undefined) return undefined;
  const ref = makeRef("Namespace", undefined, name);
  const namespace = world.store.get(ref);
  if (namespace ? !isTerminating(namespace) : !isRemoved(world, ref)) return undefined;
  const message = namespace
    ? `${storedNameOf(object)} is forbidden: unable to create new content in namespace ${name} because it is being terminated`
    : `namespaces "${name}" not found`;
  return { admitted: false, message, rule: "NamespaceLifecycle", kind: "NamespaceTerminating", waitsOn: [ref] };
}

function storageRefusal(object: KubeObject, fault: "already exists" | "not found"): Refusal {
  const message = `${storedNameOf(object)} ${fault}`;
  return { admitted: false, message, rule: "storage", kind: "Invalid", waitsOn: [refOf(object)] };
}

export function createObject<T extends KubeObject>(world: World, object: T, requester?: string): Answer<T> {
  const answer =
    namespaceRefusal(world, object) ?? world.wiring.admit({ operation: "CREATE", object, requester }, world);
  if (!answer.admitted) return answer;
  // V8 gives each frozen copy of an unfrozen object a hidden class of its own, which slows all code that reads pods.
  const admitted = deepFreeze(answer.object);
  const given = admitted.metadata;
  const { name, ref } = given.name ? { name: given.name, ref: refOf(admitted) } : generateName(world, admitted);
  const metadata = { ...given, name, uid: world.nextUid(), generation: 1, creationTimestamp: world.timestamp };
  const created = revised(admitted, metadata, admitted.spec, admitted.status) as T;
  if (given.name && world.store.get(ref)) return storageRefusal(created, "already exists");
  return { admitted: true, object: world.write(created, ref) };
}

function withServerFields(given: KubeObject, stored: KubeObject, generation: number): KubeObject {
  const { uid, creationTimestamp, deletionTimestamp } = stored.metadata;
  const has = given.metadata;
  const isKept =
    has.generation === generation &&
    has.uid === uid &&
    has.creationTimestamp === creationTimestamp &&
    has.deletionTimestamp === deletionTimestamp;
  if (isKept && given.status === stored.status) return given;
  // Frozen before it is copied, for the same reason as in `createObject`.
  const metadata = { ...deepFreeze(given).metadata, uid, creationTimestamp, deletionTimestamp, generation };
  return revised(given, metadata, given.spec, stored.status);
}

/** The status, and the metadata that the server owns, stay as they are stored. */
export function updateObject<T extends KubeObject>(world: World, object: T, requester?: string): Answer<T> {
  const ref = refOf(object);
  const oldObject = world.store.get<T>(ref);
  if (!oldObject) return storageRefusal(object, "not found");
  const { generation = 1 } = oldObject.metadata;
  const given = withServerFields(deepFreeze(object), oldObject, generation);
  const answer = world.wiring.admit({ operation: "UPDATE", object: given, oldObject, requester }, world);
  if (!answer.admitted) return answer;
  const sameSpec = deepEqual(answer.object.spec, oldObject.spec);
  const updated = withServerFields(answer.object, oldObject, sameSpec ? generation : generation + 1) as T;
  return { admitted: true, object: sameSpec && deepEqual(updated, oldObject) ? oldObject : world.write(updated, ref) };
}

/** What policies and webhooks make of a change to the stored object, which the caller then writes. */
export function reviewUpdate<T extends KubeObject>(
  world: World,
  object: T,
  oldObject: T,
  requester?: string,
): Answer<T> {
  const answer = world.wiring.review?.({ operation: "UPDATE", object, oldObject, requester }, world);
  return (answer as Answer<T> | undefined) ?? { admitted: true, object };
}

export interface DeleteOptions {
  /** As in `AdmissionRequest`. */
  requester?: string;
  gracePeriodSeconds?: number;
  /** Marks the pod as preempted or evicted. */
  disruption?: { reason: DisruptionReason; message: string };
  /** Overrides the object's own `orphan` or `foregroundDeletion` finalizer. kubectl asks for `Background`. */
  propagation?: "Background" | "Foreground";
}

function withPropagation(world: World, object: KubeObject, propagation: DeleteOptions["propagation"]): KubeObject {
  if (!propagation) return object;
  const given = object.metadata.finalizers ?? [];
  const finalizers = given.filter((name) => name !== ORPHAN_FINALIZER && name !== FOREGROUND_FINALIZER);
  if (propagation === "Foreground" && !isPod(object)) finalizers.push(FOREGROUND_FINALIZER);
  if (deepEqual(finalizers, given)) return object;
  return world.write(withMetadata(object, { finalizers }));
}

export function deletionRefusal(world: World, ref: Ref, given: DeleteOptions = {}): Refusal | undefined {
  const { review } = world.wiring;
  const object = review && world.store.get(ref);
  if (!object) return undefined;
  const { requester, gracePeriodSeconds, propagation: propagationPolicy } = given;
  const options = { gracePeriodSeconds, propagationPolicy };
  const answer = review({ operation: "DELETE", object, oldObject: object, requester, options }, world);
  return answer.admitted ? undefined : answer;
}

export function deleteObject(world: World, ref: Ref, options?: DeleteOptions): Refusal | undefined {
  const refusal = deletionRefusal(world, ref, options);
  if (!refusal) deleteAdmitted(world, ref, options);
  return refusal;
}

/**
 * What follows admission. A pod on a node is only marked, and its kubelet stops it later. Anything else waits only for
 * its finalizers.
 */
export function deleteAdmitted(world: World, ref: Ref, options: DeleteOptions = {}): void {
  const { gracePeriodSeconds, disruption, propagation } = options;
  const stored = world.store.get(ref);
  if (!stored) return;
  const object = withPropagation(world, stored, propagation);
  if (isPod(object) && (disruption || holdsNode(object))) {
    const graceSeconds = gracePeriodSeconds ?? object.spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS;
    if (!object.metadata.deletionTimestamp) world.write(terminating(world, object, graceSeconds, disruption), ref);
    if (holdsNode(object) && graceSeconds > 0) return;
  }
  finishDeletion(world, ref);
}

/** Takes the object out, unless finalizers hold it. Then it stays Terminating, and a pod no longer takes up room. */
export function finishDeletion(world: World, ref: Ref): void {
  const object = world.store.get(ref);
  if (!object) return;
  const finalizers = world.wiring.finalizersHolding(object, world);
  if (finalizers.length === 0) world.erase(ref);
  else hold(world, object, finalizers);
}

function hold(world: World, object: KubeObject, finalizers: string[]): void {
  const { deletionTimestamp = world.timestamp } = object.metadata;
  const metadata = { ...object.metadata, finalizers, deletionTimestamp, deletionGracePeriodSeconds: 0 };
  const held = revised(object, metadata, object.spec, isPod(object) ? stoppedStatus(world, object) : object.status);
  if (!deepEqual(held, object)) world.write(held);
}

/** For a pod whose containers have gone and which may not be deleted. It no longer takes up room. */
export function markStopped(world: World, pod: Pod): void {
  if (!isFinished(pod)) world.write(revised(pod, pod.metadata, pod.spec, stoppedStatus(world, pod)));
}

function stoppedStatus(world: World, pod: Pod): Pod["status"] {
  if (isFinished(pod)) return pod.status;
  const ready = { type: "Ready", status: "False", reason: "PodFailed", lastTransitionTime: world.timestamp } as const;
  return { ...pod.status, phase: "Failed", conditions: withCondition(pod.status.conditions, ready) };
}

function terminating(world: World, pod: Pod, graceSeconds: number, disruption: DeleteOptions["disruption"]): Pod {
  const deletionTimestamp = world.wiring.calendar.timestampOf(world.nowMs + graceSeconds * SECOND_MS);
  const metadata = { ...pod.metadata, deletionTimestamp, deletionGracePeriodSeconds: graceSeconds };
  if (!disruption) return revised(pod, metadata, pod.spec, pod.status);
  const conditions = withCondition(pod.status.conditions, {
    type: "DisruptionTarget",
    status: "True",
    ...disruption,
    lastTransitionTime: world.timestamp,
  });
  return revised(pod, metadata, pod.spec, { ...pod.status, conditions });
}
