import type { Pod, Volume } from "../../../api/shapes/pod.ts";
import { CLAIM } from "../../../api/storage/claims.ts";
import { countOf, sumOf } from "../../../support/collections.ts";
import { obstacle, rejectingInPreFilter, resolvable, unresolvable } from "../../framework/filter.ts";
import type { Plugin } from "../../framework/plugin.ts";
import { PODS_ANYWHERE, podsOnCandidateNodes } from "../../framework/read-keys.ts";
import type { ClaimUse } from "./claims.ts";
import { claimsOf, storageHints } from "./claims.ts";

const NAME = "VolumeRestrictions";
const DISK_IN_USE = resolvable(NAME, "node(s) had no available disk");
const CLAIM_IN_USE = resolvable(
  NAME,
  "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod",
);
const CLAIM_IN_USE_OLD_WORDING = resolvable(
  NAME,
  "node has pod using PersistentVolumeClaim with the same name and ReadWriteOncePod access mode",
);

const isInlineDisk = (volume: Volume) =>
  !!(volume.gcePersistentDisk ?? volume.awsElasticBlockStore ?? volume.iscsi ?? volume.rbd);

const oneWrites = (a: { readOnly?: boolean }, b: { readOnly?: boolean }) => !(a.readOnly && b.readOnly);

function clash(a: Volume, b: Volume): boolean {
  if (a.awsElasticBlockStore && b.awsElasticBlockStore) {
    return a.awsElasticBlockStore.volumeID === b.awsElasticBlockStore.volumeID;
  }
  if (a.gcePersistentDisk && b.gcePersistentDisk) {
    const isSame = a.gcePersistentDisk.pdName === b.gcePersistentDisk.pdName;
    return isSame && oneWrites(a.gcePersistentDisk, b.gcePersistentDisk);
  }
  if (a.iscsi && b.iscsi) return a.iscsi.iqn === b.iscsi.iqn && oneWrites(a.iscsi, b.iscsi);
  if (!a.rbd || !b.rbd) return false;
  const sharesMonitor = a.rbd.monitors.some((monitor) => b.rbd!.monitors.includes(monitor));
  const isSame = (a.rbd.pool ?? "rbd") === (b.rbd.pool ?? "rbd") && a.rbd.image === b.rbd.image;
  return sharesMonitor && isSame && oneWrites(a.rbd, b.rbd);
}

const mounts = ({ spec }: Pod, disk: Volume) => spec.volumes?.some((other) => clash(disk, other)) ?? false;

const usesClaim = ({ spec }: Pod, name: string | undefined) =>
  name !== undefined && !!spec.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === name);

const isExclusive = ({ claim }: ClaimUse) => claim?.spec.accessModes?.includes("ReadWriteOncePod");

export const volumeRestrictions: Plugin = {
  name: NAME,
  needs: "a volume that no other pod holds",
  preFilter({ pod, group, cache, store, features }) {
    const { volumes } = pod.spec;
    if (!volumes) return undefined;
    const uses = claimsOf(pod, store).filter(({ isEphemeral }) => !isEphemeral);
    const missing = uses.find(({ claim }) => !claim);
    if (missing) {
      const preFilterRejection = unresolvable(NAME, `persistentvolumeclaim "${missing.name}" not found`);
      return rejectingInPreFilter(preFilterRejection, `claim ${missing.name} does not exist`, missing.field);
    }
    const disks = volumes.filter(isInlineDisk);
    const exclusive = uses.filter(isExclusive);
    const isHeld = (name: string) => sumOf(cache.presenceOf(`${group.namespace}/${name}`), ({ count }) => count) > 0;
    const held = exclusive.filter(({ name }) => isHeld(name));
    if (disks.length === 0 && held.length === 0) return undefined;
    const claimInUse = features.rewordedClaimConflict ? CLAIM_IN_USE : CLAIM_IN_USE_OLD_WORDING;
    let holders = held.length;
    const busyDisks = (slot: number) =>
      disks.filter((disk) => cache.podsOnNode[slot]!.some((other) => mounts(other.pod, disk)));
    return {
      check: (slot) => (busyDisks(slot).length > 0 ? DISK_IN_USE : holders > 0 ? claimInUse : undefined),
      explain: (slot) => [
        ...busyDisks(slot).map((disk) =>
          obstacle(DISK_IN_USE, `another pod there has disk ${disk.name}`, ["spec", "volumes", volumes.indexOf(disk)]),
        ),
        ...held.map(({ name, field }) => obstacle(claimInUse, `another pod has ReadWriteOncePod claim ${name}`, field)),
      ],
      update(other, _slot, sign) {
        if (other.group.namespace !== group.namespace) return;
        holders += sign * countOf(exclusive, ({ name }) => usesClaim(other.pod, name));
      },
    };
  },
  kinds: [CLAIM],
  reads(scope) {
    const { pod, store } = scope.context;
    const uses = claimsOf(pod, store);
    return [
      ...(uses.length > 0 ? [CLAIM] : []),
      ...(uses.some(isExclusive) ? [PODS_ANYWHERE] : []),
      ...(pod.spec.volumes?.some(isInlineDisk) ? podsOnCandidateNodes(scope) : []),
    ];
  },
  queueingHints: {
    ...storageHints(),
    podLeft: (pod, other) =>
      !!pod.spec.volumes?.some(
        (volume) => mounts(other, volume) || usesClaim(other, volume.persistentVolumeClaim?.claimName),
      ),
  },
};
