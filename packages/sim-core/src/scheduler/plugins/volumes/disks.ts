// The disks that a pod needs attached to its node.

import type { Pod, Volume } from "../../../api/shapes/pod.ts";
import type { PersistentVolume, PersistentVolumeClaim, VolumeSources } from "../../../api/shapes/storage.ts";
import { isClaimed } from "../../../api/storage/claims.ts";
import { driverOf } from "../../../api/storage/drivers.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { claimsOf, classOf, volumeOf } from "./claims.ts";

export interface Disk {
  driver: string;
  id: string;
}

const EBS = driverOf("kubernetes.io/aws-ebs");
const GCE = driverOf("kubernetes.io/gce-pd");

const disk = (driver: string, handle: string | undefined): Disk => ({ driver, id: `${driver}/${handle}` });

function inTreeDisk({ awsElasticBlockStore, gcePersistentDisk }: VolumeSources): Disk | undefined {
  if (awsElasticBlockStore) return disk(EBS, awsElasticBlockStore.volumeID);
  return gcePersistentDisk && disk(GCE, gcePersistentDisk.pdName);
}

export const diskOfVolume = ({ spec }: PersistentVolume) =>
  spec.csi ? disk(spec.csi.driver, spec.csi.volumeHandle) : inTreeDisk(spec);

/** A claim without a volume counts as the one that its class will make. */
function diskOfClaim(claim: PersistentVolumeClaim, store: StoreReader): Disk | undefined {
  const volume = volumeOf(claim, store);
  if (volume) return diskOfVolume(volume);
  const provisioner = classOf(claim, store)?.provisioner;
  if (provisioner === undefined) return undefined;
  return disk(driverOf(provisioner), `claim ${claim.metadata.namespace}/${claim.metadata.name}`);
}

export function disksOf(pod: Pod, store: StoreReader): Disk[] {
  if (!pod.spec.volumes) return [];
  const claimed = claimsOf(pod, store).map(({ claim }) => claim && diskOfClaim(claim, store));
  return [...claimed, ...pod.spec.volumes.map(inTreeDisk)].filter((found) => found !== undefined);
}

export const mayBeDisk = (volume: Volume): boolean => isClaimed(volume) || inTreeDisk(volume) !== undefined;
