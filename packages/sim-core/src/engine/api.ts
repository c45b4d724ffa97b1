// The verbs of the API server. Components create, update and delete through these, as real ones do.

import { withCondition } from "../objects/conditions.ts";
import { SECOND_MS } from "../objects/duration.ts";
import { deepEqual, deepFreeze } from "../objects/json.ts";
import { groupOf, pluralOf } from "../objects/kinds.ts";
import { type DisruptionReason, holdsNode } from "../objects/pod-state.ts";
import { type Ref, refOf } from "../objects/ref.ts";
import { revised } from "../objects/revised.ts";
import type { KubeObject } from "../objects/shapes/meta.ts";
import type { Pod } from "../objects/shapes/pod.ts";
import { DEFAULT_GRACE_SECONDS } from "../objects/well-known.ts";
import { isPod } from "../objects/workload.ts";
import type { FieldOfObject } from "./blocker.ts";
import { generateName } from "./names.ts";
import type { World } from "./world.ts";

export interface AdmissionRequest {
  operation: "CREATE" | "UPDATE";
  /** With `generateName`, its `name` is empty until mutation is over. */
  object: KubeObject;
  oldObject?: KubeObject;
  /** A controller's service account in `kube-system`, such as `replicaset-controller`; absent for the user. */
  requester?: string;
}

export interface Refusal {
  admitted: false;
  /** The API server's own text. */
  message: string;
  /** The admission step or policy rule that refused. */
  rule: string;
  /** Kinds and references whose change could change the answer. */
  waitsOn: string[];
  /** The same request may pass with nothing changed, as after a latency spike. */
  transient?: boolean;
  fields?: FieldOfObject[];
}

export type Answer<T = KubeObject> = { admitted: true; object: T } | Refusal;

/** The admission chain. It decides; the caller stores. */
export type Admit = (request: AdmissionRequest, world: World) => Answer;

function storageRefusal(object: KubeObject, fault: "already exists" | "not found"): Refusal {
  const resource = [pluralOf(object.kind), groupOf(object.apiVersion)].filter(Boolean).join(".");
  const message = `${resource} "${object.metadata.name}" ${fault}`;
  return { admitted: false, message, rule: "storage", waitsOn: [refOf(object)] };
}

export function createObject<T extends KubeObject>(world: World, object: T, requester?: string): Answer<T> {
  const answer = world.wiring.admit({ operation: "CREATE", object, requester }, world);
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

export interface DeleteOptions {
  gracePeriodSeconds?: number;
  /** Marks the pod as preempted or evicted. */
  disruption?: { reason: DisruptionReason; message: string };
}

/** A pod on a node is only marked, and its kubelet removes it later. Anything else goes at once. */
export function deleteObject(world: World, ref: Ref, { gracePeriodSeconds, disruption }: DeleteOptions = {}): void {
  const object = world.store.get(ref);
  if (!object) return;
  if (isPod(object) && (disruption || holdsNode(object))) {
    const graceSeconds = gracePeriodSeconds ?? object.spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS;
    if (!object.metadata.deletionTimestamp) world.write(terminating(world, object, graceSeconds, disruption), ref);
    if (holdsNode(object) && graceSeconds > 0) return;
  }
  world.erase(ref);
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
