// A pod's persistent volume claims, as the volume plugins see them.
import type { StoreReader } from "../../engine/store.ts";
import type { FieldPath } from "../../objects/input-error.ts";
import type { Pod } from "../../objects/shapes/pod.ts";
import type { PersistentVolume, PersistentVolumeClaim, StorageClass } from "../../objects/shapes/storage.ts";
import { isNewOrRelabelled, type RetryHints } from "../plugin.ts";

export interface ClaimUse {
  name: string;
  claim: PersistentVolumeClaim | undefined;
  isEphemeral: boolean;
  field: FieldPath;
}

export function claimsOf({ metadata, spec }: Pod, store: StoreReader): ClaimUse[] {
  if (!spec.volumes) return [];
  return spec.volumes.flatMap((volume, position) => {
    const name = volume.ephemeral ? `${metadata.name}-${volume.name}` : volume.persistentVolumeClaim?.claimName;
    if (name === undefined) return [];
    const claim = store.find<PersistentVolumeClaim>("PersistentVolumeClaim", metadata.namespace, name);
    return [{ name, claim, isEphemeral: !!volume.ephemeral, field: ["spec", "volumes", position] }];
  });
}

export const classNameOf = ({ metadata, spec }: PersistentVolumeClaim | PersistentVolume): string =>
  metadata.annotations?.["volume.beta.kubernetes.io/storage-class"] ?? spec.storageClassName ?? "";

export const classOf = (claim: PersistentVolumeClaim, store: StoreReader): StorageClass | undefined =>
  store.find<StorageClass>("StorageClass", undefined, classNameOf(claim));

export const volumeOf = ({ spec }: PersistentVolumeClaim, store: StoreReader): PersistentVolume | undefined =>
  spec.volumeName ? store.find<PersistentVolume>("PersistentVolume", undefined, spec.volumeName) : undefined;

/** Any node that is new or relabelled, the pod's own claims, and the storage objects of the given kinds. */
export const storageHints = (...kinds: string[]): RetryHints => ({
  nodeChanged: isNewOrRelabelled,
  objectChanged: ({ metadata, spec }, { kind, metadata: { name, namespace } }) =>
    kind === "PersistentVolumeClaim"
      ? namespace === metadata.namespace &&
        !!spec.volumes?.some(
          (volume) => name === (volume.persistentVolumeClaim?.claimName ?? `${metadata.name}-${volume.name}`),
        )
      : kinds.includes(kind),
});
