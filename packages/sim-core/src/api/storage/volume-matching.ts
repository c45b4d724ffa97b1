// Which existing volumes suit a claim.

import { wholeValue } from "../quantity.ts";
import { makeRef, type Ref, refOf } from "../ref.ts";
import { matchesSelector } from "../selector.ts";
import type { PersistentVolume, PersistentVolumeClaim } from "../shapes/storage.ts";
import { CLAIM, isOpen, storageClassNameOf } from "./claims.ts";

export const reservedFor = ({ spec: { claimRef } }: PersistentVolume): Ref | undefined =>
  claimRef ? makeRef(CLAIM, claimRef.namespace, claimRef.name) : undefined;

export const bytesOf = ({ spec }: PersistentVolume): number => wholeValue(spec.capacity?.storage ?? 0);
export const bytesAskedBy = ({ spec }: PersistentVolumeClaim): number =>
  wholeValue(spec.resources?.requests?.storage ?? 0);
const classNameOf = (object: PersistentVolume | PersistentVolumeClaim) => storageClassNameOf(object) ?? "";
const modesOf = (volume: PersistentVolume) => volume.spec.accessModes ?? [];

const isLargeEnough = (volume: PersistentVolume, claim: PersistentVolumeClaim) =>
  bytesOf(volume) >= bytesAskedBy(claim);

/** A released volume still names its claim, but is not for a later one of that name. */
export const isReservedFor = (volume: PersistentVolume, claim: PersistentVolumeClaim): boolean =>
  reservedFor(volume) === refOf(claim) && isOpen(volume) && isLargeEnough(volume, claim);

/** The first thing that is wrong, in the words of the `VolumeMismatch` event. */
export function mismatchOf(volume: PersistentVolume, claim: PersistentVolumeClaim): string | undefined {
  const { volumeMode = "Filesystem", accessModes = [] } = claim.spec;
  if (!isLargeEnough(volume, claim)) return "requested PV is too small";
  if (classNameOf(volume) !== classNameOf(claim)) return "storageClassName does not match";
  if ((volume.spec.volumeMode ?? "Filesystem") !== volumeMode) return "incompatible volumeMode";
  return accessModes.every((mode) => modesOf(volume).includes(mode)) ? undefined : "incompatible accessMode";
}

export const isFreeFor = (volume: PersistentVolume, claim: PersistentVolumeClaim): boolean =>
  !volume.spec.claimRef && mismatchOf(volume, claim) === undefined;

export const freeVolumesFor = (
  claim: PersistentVolumeClaim,
  volumes: readonly PersistentVolume[],
): PersistentVolume[] =>
  volumes.filter(
    (volume) => isFreeFor(volume, claim) && matchesSelector(claim.spec.selector ?? {}, volume.metadata.labels),
  );

/** Of the free volumes that suit, those with the fewest access modes and then the smallest size. */
export function tightestFits(claim: PersistentVolumeClaim, volumes: readonly PersistentVolume[]): PersistentVolume[] {
  const tighter = (a: PersistentVolume, b: PersistentVolume) =>
    modesOf(a).length - modesOf(b).length || bytesOf(a) - bytesOf(b);
  const fitting = freeVolumesFor(claim, volumes).sort(tighter);
  return fitting.filter((volume) => tighter(volume, fitting[0]!) === 0);
}
