// What becomes of a volume that no claim holds.

import type { Ref } from "../../api/ref.ts";
import { makeRef } from "../../api/ref.ts";
import type { PersistentVolume, PersistentVolumeClaim } from "../../api/shapes/storage.ts";
import { isBound, isOpen, VOLUME } from "../../api/storage/claims.ts";
import { deletionRefusal } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import { standRefused } from "../../engine/refused-requests.ts";
import { CONTROLLER_BACKOFF } from "../../engine/retry.ts";
import type { World } from "../../engine/world.ts";

const RECLAIMER = "volume-reclaimer";
const AVAILABILITY = "volume-availability";

function deleteVolume(world: World, ref: Ref): void {
  const refusal = deletionRefusal(world, ref, { requester: "persistent-volume-binder" });
  if (refusal)
    standRefused(world, RECLAIMER, ref, { what: `The deletion of the released ${ref}`, refusal }, CONTROLLER_BACKOFF);
  else world.erase(ref);
}

/** It acts when a claim is deleted, so a claim that a dump leaves out costs no volume. */
const reclaimer: Component = {
  name: RECLAIMER,
  immediate: true,
  watches: {
    PersistentVolumeClaim({ before, after }: Change<PersistentVolumeClaim>, world) {
      if (!after && before && isBound(before))
        world.wake(RECLAIMER, makeRef(VOLUME, undefined, before.spec.volumeName!));
    },
  },
  step(ref, world) {
    const volume = world.store.get<PersistentVolume>(ref);
    if (!volume) return;
    const policy = volume.spec.persistentVolumeReclaimPolicy ?? "Retain";
    if (policy === "Delete") deleteVolume(world, ref);
    else if (policy === "Retain") world.write({ ...volume, status: { phase: "Released" } }, ref);
    else world.write({ ...volume, spec: { ...volume.spec, claimRef: undefined }, status: { phase: "Available" } }, ref);
  },
};

/** Marks new volumes, and released ones whose claim was cleared by hand, so that the scheduler may pick them. */
const availability: Component = {
  name: AVAILABILITY,
  immediate: true,
  watches: {
    PersistentVolume({ ref, after }: Change<PersistentVolume>, world) {
      if (after && isOpen(after) && after.status?.phase !== "Available") world.wake(AVAILABILITY, ref);
    },
  },
  step(ref, world) {
    const volume = world.store.get<PersistentVolume>(ref);
    if (volume && isOpen(volume)) world.write({ ...volume, status: { phase: "Available" } }, ref);
  },
};

export const reclaimComponents: Component[] = [reclaimer, availability];
