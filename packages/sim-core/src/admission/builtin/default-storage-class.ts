import { withSpec } from "../../api/edits.ts";
import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { defaultClassAmong, storageClassNameOf } from "../../api/storage/claims.ts";
import type { AdmissionStep } from "../step.ts";

export const defaultStorageClass: AdmissionStep = {
  name: "DefaultStorageClass",
  kinds: ["PersistentVolumeClaim"],
  reads: ["StorageClass"],
  mutate({ object, oldObject }, { store }) {
    const claim = object as PersistentVolumeClaim;
    if (oldObject || storageClassNameOf(claim) !== undefined) return claim;
    const storageClassName = defaultClassAmong(store.list("StorageClass"))?.metadata.name;
    return storageClassName ? withSpec(claim, { storageClassName }) : claim;
  },
};
