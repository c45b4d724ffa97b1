// Which existing volumes suit a claim.
import { wholeValue } from "../../objects/quantity.ts";
import { makeRef, type Ref } from "../../objects/ref.ts";
import { matchesSelector } from "../../objects/selector.ts";
import type { PersistentVolume, PersistentVolumeClaim } from "../../objects/shapes/storage.ts";
import { classNameOf } from "../../scheduler/plugins/claims.ts";
import { CLAIM } from "./claims.ts";

export const reservedFor = ({ spec: { claimRef } }: PersistentVolume): Ref | undefined =>
  claimRef ? makeRef(CLAIM, claimRef.namespace, claimRef.name) : undefined;

const sizeOf = (volume: PersistentVolume) => wholeValue(volume.spec.capacity?.storage ?? 0);
const modesOf = (volume: PersistentVolume) => volume.spec.accessModes ?? [];

export const isLargeEnough = (volume: PersistentVolume, { spec }: PersistentVolumeClaim): boolean =>
  sizeOf(volume) >= wholeValue(spec.resources?.requests?.storage ?? 0);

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

/** Of the free volumes that suit, those with the fewest access modes and then the smallest size. */
export function tightestFits(claim: PersistentVolumeClaim, volumes: readonly PersistentVolume[]): PersistentVolume[] {
  const { selector = {} } = claim.spec;
  const tighter = (a: PersistentVolume, b: PersistentVolume) =>
    modesOf(a).length - modesOf(b).length || sizeOf(a) - sizeOf(b);
  const fitting = volumes
    .filter((volume) => isFreeFor(volume, claim) && matchesSelector(selector, volume.metadata.labels))
    .sort(tighter);
  return fitting.filter((volume) => tighter(volume, fitting[0]!) === 0);
}
