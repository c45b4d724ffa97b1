// A pod's persistent volume claims, as the volume plugins see them.

import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { PersistentVolume, PersistentVolumeClaim, StorageClass } from "../../../api/shapes/storage.ts";
import { CLAIM, claimNameOf, claimRefsOf, isClaimed, storageClassNameOf } from "../../../api/storage/claims.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import { isNewOrRelabelled, type QueueingHints } from "../../framework/plugin.ts";

export interface ClaimUse {
  name: string;
  claim: PersistentVolumeClaim | undefined;
  isEphemeral: boolean;
  field: FieldPath;
}

export function claimsOf(pod: Pod, store: StoreReader): ClaimUse[] {
  if (!pod.spec.volumes) return [];
  return pod.spec.volumes.flatMap((volume, position) => {
    if (!isClaimed(volume)) return [];
    const name = claimNameOf(pod, volume);
    const claim = store.find<PersistentVolumeClaim>(CLAIM, pod.metadata.namespace, name);
    return [{ name, claim, isEphemeral: !!volume.ephemeral, field: ["spec", "volumes", position] }];
  });
}

export const classOf = (claim: PersistentVolumeClaim, store: StoreReader): StorageClass | undefined =>
  store.find<StorageClass>("StorageClass", undefined, storageClassNameOf(claim) ?? "");

export const volumeOf = ({ spec }: PersistentVolumeClaim, store: StoreReader): PersistentVolume | undefined =>
  spec.volumeName ? store.find<PersistentVolume>("PersistentVolume", undefined, spec.volumeName) : undefined;

/** Any node that is new or relabelled, the pod's own claims, and the storage objects of the given kinds. */
export const storageHints = (...kinds: string[]): QueueingHints => ({
  nodeChanged: isNewOrRelabelled,
  objectChanged: (pod, object) =>
    object.kind === CLAIM ? claimRefsOf(pod).includes(refOf(object)) : kinds.includes(object.kind),
});
