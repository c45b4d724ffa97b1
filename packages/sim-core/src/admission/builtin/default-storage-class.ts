import type { StoreReader } from "../../engine/store.ts";
import { compareText } from "../../objects/json.ts";
import type { PersistentVolumeClaim, StorageClass } from "../../objects/shapes/storage.ts";
import type { AdmissionStep } from "../step.ts";

const DEFAULT_MARKS = [
  "storageclass.kubernetes.io/is-default-class",
  "storageclass.beta.kubernetes.io/is-default-class",
];
const OLD_CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

/** Of several, the newest. */
export function defaultStorageClassOf(store: StoreReader): StorageClass | undefined {
  return store
    .list<StorageClass>("StorageClass")
    .filter(({ metadata }) => DEFAULT_MARKS.some((mark) => metadata.annotations?.[mark] === "true"))
    .sort(
      ({ metadata: a }, { metadata: b }) =>
        compareText(b.creationTimestamp ?? "", a.creationTimestamp ?? "") || compareText(a.name, b.name),
    )[0];
}

export const storageClassNameOf = ({ metadata, spec }: PersistentVolumeClaim): string | undefined =>
  metadata.annotations?.[OLD_CLASS_ANNOTATION] ?? spec.storageClassName;

export const defaultStorageClass: AdmissionStep = {
  name: "DefaultStorageClass",
  kinds: ["PersistentVolumeClaim"],
  reads: ["StorageClass"],
  mutate({ object, oldObject }, { store }) {
    const claim = object as PersistentVolumeClaim;
    if (oldObject || storageClassNameOf(claim) !== undefined) return claim;
    const storageClassName = defaultStorageClassOf(store)?.metadata.name;
    return storageClassName ? { ...claim, spec: { ...claim.spec, storageClassName } } : claim;
  },
};
