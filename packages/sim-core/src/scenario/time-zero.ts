// The cluster at time 0: what is already there, what is created and in which order, and what date it is.

import { makeRef, type Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { StatefulSet } from "../api/shapes/workloads.ts";
import { NAMESPACE_NAME_LABEL } from "../api/well-known.ts";
import { isPod, isWorkload, podSpecOf } from "../api/workload.ts";
import type { RunningWorkload } from "../controllers/bootstrap/running-workload.ts";
import { Calendar } from "../engine/calendar.ts";
import { SECOND_MS } from "../support/duration.ts";
import { deepFreeze, isMap, valueAt } from "../support/json.ts";
import type { Inventory } from "./inventory.ts";
import { isLive } from "./manifests/live.ts";
import { withMetadata } from "./manifests/provenance.ts";
import { isPolicy } from "./manifests/relevance.ts";

export const DEFAULT_EPOCH_MS = Date.UTC(2025, 0, 1);
const STATUS_TIMES = ["startTime", "completionTime", "lastScheduleTime", "lastScaleTime"];
const CONDITION_TIMES = ["lastTransitionTime", "lastUpdateTime", "lastHeartbeatTime"];

/** A deletion timestamp is a deadline, so the deletion itself was a grace period earlier. */
export function newestTimestampMs(objects: Iterable<KubeObject>): number {
  let newestMs = Number.NEGATIVE_INFINITY;
  const see = (timestamp: unknown, earlierByMs = 0) => {
    const unixMs = typeof timestamp === "string" ? Date.parse(timestamp) - earlierByMs : Number.NaN;
    if (unixMs > newestMs) newestMs = unixMs;
  };
  for (const { metadata, status } of objects) {
    see(metadata.creationTimestamp);
    see(metadata.deletionTimestamp, (metadata.deletionGracePeriodSeconds ?? 0) * SECOND_MS);
    if (!isMap(status)) continue;
    for (const field of STATUS_TIMES) see(status[field]);
    for (const condition of Array.isArray(status.conditions) ? status.conditions : []) {
      for (const field of CONDITION_TIMES) see(condition?.[field]);
    }
  }
  return Number.isFinite(newestMs) ? Math.ceil(newestMs / SECOND_MS) * SECOND_MS : DEFAULT_EPOCH_MS;
}

function claimsOf(workload: KubeObject, podCount: number): Ref[] {
  const { name, namespace } = workload.metadata;
  const names = podSpecOf(workload)?.volumes?.flatMap((volume) => volume.persistentVolumeClaim?.claimName ?? []) ?? [];
  const { volumeClaimTemplates = [], ordinals } = (workload as StatefulSet).spec;
  for (const { metadata } of volumeClaimTemplates) {
    for (let pod = 0; pod < podCount; pod++) names.push(`${metadata.name}-${name}-${(ordinals?.start ?? 0) + pod}`);
  }
  return names.map((claim) => makeRef("PersistentVolumeClaim", namespace, claim));
}

/** The workloads given with `runningOn`, their claims, and the volumes that those name. */
function runningRefs({ objects }: Inventory, running: readonly RunningWorkload[]): Set<Ref> {
  const claims = running.flatMap(({ workload, nodeNames }) => claimsOf(objects.get(workload)!, nodeNames.length));
  const volumes = claims.map((claim) => `PersistentVolume/${valueAt(objects.get(claim), ["spec", "volumeName"])}`);
  return new Set([...running.map(({ workload }) => workload), ...claims, ...volumes]);
}

/** Policies come before what they govern, and a namespace before what is in it. */
function creationRank(object: KubeObject): number {
  if (isPolicy(object)) return object.metadata.namespace === undefined ? 0 : 2;
  if (object.kind === "Namespace") return 1;
  if (object.kind === "ConfigMap") return 2;
  return isWorkload(object) || isPod(object) ? 4 : 3;
}

export const inCreationOrder = (objects: readonly KubeObject[]): KubeObject[] =>
  objects.toSorted((a, b) => creationRank(a) - creationRank(b));

export function undeclaredNamespaces(objects: readonly KubeObject[], later: readonly KubeObject[]): KubeObject[] {
  const declaredIn = (list: readonly KubeObject[]) =>
    list.filter(({ kind }) => kind === "Namespace").map(({ metadata }) => metadata.name);
  const usedIn = (list: readonly KubeObject[], declared: string[]) => {
    const used = new Set(list.map(({ metadata }) => metadata.namespace));
    for (const name of declared) used.delete(name);
    return used;
  };
  const names = new Set([
    ...usedIn(objects, declaredIn(objects)),
    ...usedIn(later, declaredIn([...objects, ...later])),
  ]);
  return [...names]
    .filter((name) => name !== undefined)
    .map((name) => ({
      apiVersion: "v1",
      kind: "Namespace",
      metadata: { name, labels: { [NAMESPACE_NAME_LABEL]: name } },
      status: { phase: "Active" },
    }));
}

/** `later` are the objects that the timeline applies. */
export function timeZero(inventory: Inventory, later: readonly KubeObject[], epochMs: number) {
  const running = [...inventory.workloads].flatMap(([workload, { value }]): RunningWorkload[] =>
    value.runningOn ? [{ workload, nodeNames: value.runningOn }] : [],
  );
  const alsoThere = runningRefs(inventory, running);
  const calendar = new Calendar(epochMs);
  const existing: KubeObject[] = [];
  const created: KubeObject[] = [];
  for (const [ref, object] of inventory.objects) {
    const ageMs = inventory.workloads.get(ref)?.value.age;
    if (!isLive(object) && !alsoThere.has(ref)) created.push(object);
    else
      existing.push(
        ageMs === undefined ? object : withMetadata(object, { creationTimestamp: calendar.timestampOf(-ageMs) }),
      );
  }
  const all = [...created, ...inventory.updates.values()];
  return deepFreeze({
    existing: [...undeclaredNamespaces([...existing, ...all], later), ...existing],
    created: inCreationOrder(all),
    running: running.filter(({ workload }) => !workload.startsWith("Pod/")),
  });
}
