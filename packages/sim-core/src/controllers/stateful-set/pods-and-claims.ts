// A StatefulSet's pods and claims, which are known by their ordinal.

import { isTerminating } from "../../api/pod/state.ts";
import { ownedBy, refOf } from "../../api/ref.ts";
import type { Labels } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import type { StatefulSet } from "../../api/shapes/workloads.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { isAvailable } from "../owned/availability.ts";
import { blankPod } from "../owned/pod-control.ts";
import { type ControllerRevision, podTemplateOf } from "../owned/revisions.ts";

export const firstOrdinalOf = ({ spec }: StatefulSet): number => spec.ordinals?.start ?? 0;
export const partitionOf = ({ spec }: StatefulSet): number => spec.updateStrategy?.rollingUpdate?.partition ?? 0;
export const isOrdered = ({ spec }: StatefulSet): boolean => spec.podManagementPolicy !== "Parallel";
export const isRollingUpdate = ({ spec }: StatefulSet): boolean => spec.updateStrategy?.type !== "OnDelete";
export const podNameOf = (set: StatefulSet, ordinal: number): string => `${set.metadata.name}-${ordinal}`;

/** Undefined for a pod that is not named as one of the set's. */
export function ordinalOf(set: StatefulSet, { metadata: { name } }: Pod): number | undefined {
  const ordinal = Number(name.slice(set.metadata.name.length + 1));
  return Number.isInteger(ordinal) && ordinal >= 0 && name === podNameOf(set, ordinal) ? ordinal : undefined;
}

export interface PodsByOrdinal {
  /** The pods that should exist, counted from the first ordinal; missing ones are holes. */
  wanted: (Pod | undefined)[];
  /** Those outside the range, highest ordinal first. */
  condemned: Pod[];
}

export function podsByOrdinal(store: StoreReader, set: StatefulSet): PodsByOrdinal {
  const wanted: PodsByOrdinal["wanted"] = [];
  const condemned: Pod[] = [];
  for (const pod of store.childrenOf<Pod>(refOf(set), "Pod")) {
    const ordinal = ordinalOf(set, pod);
    if (ordinal === undefined) continue;
    const index = ordinal - firstOrdinalOf(set);
    if (index >= 0 && index < set.spec.replicas) wanted[index] = pod;
    else condemned.push(pod);
  }
  return { wanted, condemned: condemned.sort((a, b) => ordinalOf(set, b)! - ordinalOf(set, a)!) };
}

export function claimsFor(set: StatefulSet, podName: string): PersistentVolumeClaim[] {
  const { volumeClaimTemplates = [], selector, persistentVolumeClaimRetentionPolicy: retention } = set.spec;
  return volumeClaimTemplates.map(({ metadata: { name, labels, annotations }, spec }) => ({
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: {
      name: `${name}-${podName}`,
      namespace: set.metadata.namespace,
      labels: { ...labels, ...selector.matchLabels },
      annotations,
      ownerReferences: retention?.whenDeleted === "Delete" ? [ownedBy(set)] : undefined,
    },
    spec,
  }));
}

export const identityOf = (set: StatefulSet, ordinal: number): Labels => ({
  "statefulset.kubernetes.io/pod-name": podNameOf(set, ordinal),
  "apps.kubernetes.io/pod-index": `${ordinal}`,
});

export function podFor(set: StatefulSet, revision: ControllerRevision, ordinal: number): Pod {
  const blank = blankPod(set, podTemplateOf(revision));
  const name = podNameOf(set, ordinal);
  const metadata = { ...blank.metadata, name, labels: { ...blank.metadata.labels, ...identityOf(set, ordinal) } };
  const claimed = (set.spec.volumeClaimTemplates ?? []).map(({ metadata: claim }) => ({
    name: claim.name,
    persistentVolumeClaim: { claimName: `${claim.name}-${name}` },
  }));
  if (claimed.length === 0) return { ...blank, metadata };
  const others = blank.spec.volumes?.filter((volume) => !claimed.some(({ name }) => name === volume.name)) ?? [];
  return { ...blank, metadata, spec: { ...blank.spec, volumes: [...claimed, ...others] } };
}

export const isHealthy = (world: World, set: StatefulSet, pod: Pod | undefined): boolean =>
  pod !== undefined && !isTerminating(pod) && isAvailable(world, pod, set.spec.minReadySeconds);
