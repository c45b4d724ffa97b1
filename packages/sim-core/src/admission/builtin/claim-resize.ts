import type { PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { storageClassNameOf } from "../../api/storage/claims.ts";
import { bytesAskedBy } from "../../api/storage/volume-matching.ts";
import { valueAt } from "../../support/json.ts";
import { forbidden } from "../refusal.ts";
import type { AdmissionStep } from "../step.ts";

const NAME = "PersistentVolumeClaimResize";
const REASON =
  "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize";

export const claimResize: AdmissionStep = {
  name: NAME,
  kinds: ["PersistentVolumeClaim"],
  reads: ["StorageClass"],
  validate({ object, oldObject }, { store }) {
    const claim = object as PersistentVolumeClaim;
    if (!oldObject || bytesAskedBy(claim) <= bytesAskedBy(oldObject as PersistentVolumeClaim)) return undefined;
    const storageClass = store.find("StorageClass", undefined, storageClassNameOf(claim) ?? "");
    if (valueAt(storageClass, ["allowVolumeExpansion"]) === true) return undefined;
    return forbidden(object, REASON, {
      rule: NAME,
      kind: "PersistentVolumeClaim",
      waitsOn: ["StorageClass"],
      fields: [],
    });
  },
};
