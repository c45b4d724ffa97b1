// Changes to StorageClasses.

import { refOf } from "../../../api/ref.ts";
import type { PersistentVolumeClaim, StorageClass } from "../../../api/shapes/storage.ts";
import { claimRefsOf, storageClassNameOf } from "../../../api/storage/claims.ts";
import { listed } from "../../../support/phrases.ts";
import { type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { pendingPods } from "./nodes.ts";

export function volumeChanges(incident: Incident): ProposedChange[] {
  const { store } = incident.world;
  const claims = incident.causes("VolumeBinding", "VolumeZone").flatMap(pendingPods).flatMap(claimRefsOf);
  const names = new Set(claims.flatMap((ref) => store.get<PersistentVolumeClaim>(ref) ?? []).map(storageClassNameOf));
  const early = store
    .list<StorageClass>("StorageClass")
    .filter(
      ({ metadata, volumeBindingMode }) => names.has(metadata.name) && volumeBindingMode !== "WaitForFirstConsumer",
    );
  return patching(
    `Let StorageClass ${listed(early.map(({ metadata }) => metadata.name))} make each volume where its pod is placed`,
    early.map((storageClass) => ({
      target: refOf(storageClass),
      merge: { volumeBindingMode: "WaitForFirstConsumer" },
    })),
    "The class must be deleted and created again. Volumes that exist stay where they are.",
  );
}
