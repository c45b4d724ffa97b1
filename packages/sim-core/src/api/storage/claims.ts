// Claims, volumes and classes, as admission, the scheduler and the volume controllers all read them.
import { compareText } from "../../support/json.ts";
import { makeRef, type Ref } from "../ref.ts";
import type { Pod, Volume } from "../shapes/pod.ts";
import type { PersistentVolume, PersistentVolumeClaim, StorageClass } from "../shapes/storage.ts";
import { BIND_COMPLETED_ANNOTATION } from "../well-known.ts";

const DEFAULT_CLASS_MARKS = [
  "storageclass.kubernetes.io/is-default-class",
  "storageclass.beta.kubernetes.io/is-default-class",
];
const OLD_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

export const CLAIM = "PersistentVolumeClaim";
export const VOLUME = "PersistentVolume";

export const isClaimed = ({ persistentVolumeClaim, ephemeral }: Volume) => Boolean(persistentVolumeClaim ?? ephemeral);

export const usesClaims = (pod: Pod): boolean => pod.spec.volumes?.some(isClaimed) ?? false;

export const claimNameOf = (pod: Pod, volume: Volume): string =>
  volume.persistentVolumeClaim?.claimName ?? `${pod.metadata.name}-${volume.name}`;

export const claimRefsOf = (pod: Pod): Ref[] =>
  (pod.spec.volumes ?? [])
    .filter(isClaimed)
    .map((volume) => makeRef(CLAIM, pod.metadata.namespace, claimNameOf(pod, volume)));

export const isBound = ({ metadata, spec }: PersistentVolumeClaim): boolean =>
  Boolean(spec.volumeName) && metadata.annotations?.[BIND_COMPLETED_ANNOTATION] !== undefined;

/** A claim that names none gets the default class; one that names "" gets none. */
export const storageClassNameOf = ({ metadata, spec }: PersistentVolumeClaim | PersistentVolume): string | undefined =>
  metadata.annotations?.[OLD_CLASS_ANNOTATION] ?? spec.storageClassName;

/** Of several, the newest. */
export const defaultClassAmong = (classes: readonly StorageClass[]): StorageClass | undefined =>
  classes
    .filter(({ metadata }) => DEFAULT_CLASS_MARKS.some((mark) => metadata.annotations?.[mark] === "true"))
    .sort(
      ({ metadata: a }, { metadata: b }) =>
        compareText(b.creationTimestamp ?? "", a.creationTimestamp ?? "") || compareText(a.name, b.name),
    )[0];

/** Free, or reserved for a claim and not yet bound to it. */
export const isOpen = ({ spec, status }: PersistentVolume) =>
  !spec.claimRef || !["Bound", "Released", "Failed"].includes(status?.phase ?? "");
