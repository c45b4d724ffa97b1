import { makeRef, type Ref } from "../../objects/ref.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";
import type { Pod, Volume } from "../../objects/shapes/pod.ts";
import type { PersistentVolume, PersistentVolumeClaim } from "../../objects/shapes/storage.ts";
import { BIND_COMPLETED_ANNOTATION } from "../../objects/well-known.ts";

export const CLAIM = "PersistentVolumeClaim";
export const VOLUME = "PersistentVolume";

const isClaimed = ({ persistentVolumeClaim, ephemeral }: Volume) => Boolean(persistentVolumeClaim ?? ephemeral);

export const usesClaims = (pod: Pod): boolean => pod.spec.volumes?.some(isClaimed) ?? false;

export const claimNameOf = (pod: Pod, volume: Volume): string =>
  volume.persistentVolumeClaim?.claimName ?? `${pod.metadata.name}-${volume.name}`;

export const claimRefsOf = (pod: Pod): Ref[] =>
  (pod.spec.volumes ?? [])
    .filter(isClaimed)
    .map((volume) => makeRef(CLAIM, pod.metadata.namespace, claimNameOf(pod, volume)));

export const isBound = ({ metadata, spec }: PersistentVolumeClaim): boolean =>
  Boolean(spec.volumeName) && metadata.annotations?.[BIND_COMPLETED_ANNOTATION] !== undefined;

export const isDefaultClass = ({ kind, metadata }: KubeObject): boolean =>
  kind === "StorageClass" && metadata.annotations?.["storageclass.kubernetes.io/is-default-class"] === "true";

/** Free, or reserved for a claim and not yet bound to it. */
export const isOpen = ({ spec, status }: PersistentVolume) =>
  !spec.claimRef || !["Bound", "Released", "Failed"].includes(status?.phase ?? "");
