import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { CSINode, PersistentVolume, PersistentVolumeClaim, VolumeSources } from "../../api/shapes/storage.ts";
import { isClaimed } from "../../api/storage/claims.ts";
import { driverOf } from "../../api/storage/drivers.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { countOf, groupBy } from "../../support/collections.ts";
import { obstacle, type Plugin, resolvable } from "../plugin.ts";
import { claimsOf, classOf, storageHints, volumeOf } from "./claims.ts";

const NAME = "NodeVolumeLimits";
const TOO_MANY = resolvable(NAME, "node(s) exceed max volume count");

interface Disk {
  driver: string;
  id: string;
}

interface VolumeAttachment extends KubeObject {
  spec?: { nodeName?: string; source?: { persistentVolumeName?: string } };
}

const EBS = driverOf("kubernetes.io/aws-ebs");
const GCE = driverOf("kubernetes.io/gce-pd");

const disk = (driver: string, handle: string | undefined): Disk => ({ driver, id: `${driver}/${handle}` });

function inTreeDisk({ awsElasticBlockStore, gcePersistentDisk }: VolumeSources): Disk | undefined {
  if (awsElasticBlockStore) return disk(EBS, awsElasticBlockStore.volumeID);
  return gcePersistentDisk && disk(GCE, gcePersistentDisk.pdName);
}

const diskOfVolume = ({ spec }: PersistentVolume) =>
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

export const nodeVolumeLimits: Plugin = {
  name: NAME,
  filter({ pod, cluster, store }) {
    const wanted = disksOf(pod, store);
    if (wanted.length === 0 || store.count("CSINode") === 0) return undefined;
    const attachments = groupBy(store.list<VolumeAttachment>("VolumeAttachment"), ({ spec }) => spec?.nodeName);

    function disksOn(slot: number): Disk[] {
      const lingering = (attachments.get(cluster.nameOf(slot)) ?? []).flatMap(({ spec }) => {
        const volume = store.find<PersistentVolume>(
          "PersistentVolume",
          undefined,
          spec?.source?.persistentVolumeName ?? "",
        );
        return (volume && diskOfVolume(volume)) ?? [];
      });
      return [...lingering, ...cluster.residents[slot]!.flatMap((other) => disksOf(other.pod, store))];
    }

    function excesses(slot: number) {
      const drivers = store.find<CSINode>("CSINode", undefined, cluster.nameOf(slot))?.spec.drivers ?? [];
      return drivers.flatMap(({ name, allocatable: { count: limit } = {} }) => {
        const idsIn = (disks: Disk[]) => new Set(disks.filter(({ driver }) => driver === name).map(({ id }) => id));
        if (limit === undefined || idsIn(wanted).size === 0) return [];
        const attached = idsIn(disksOn(slot));
        const added = countOf(idsIn(wanted), (id) => !attached.has(id));
        return added > 0 && attached.size + added > limit ? [{ name, added, attached: attached.size, limit }] : [];
      });
    }

    return {
      check: (slot) => (excesses(slot).length > 0 ? TOO_MANY : undefined),
      explain: (slot) =>
        excesses(slot).map(({ name, added, attached, limit }) =>
          obstacle(TOO_MANY, `needs ${added} of the ${limit} volumes that ${name} can attach, ${attached} in use`, [
            "spec",
            "volumes",
          ]),
        ),
    };
  },
  retryWhen: {
    ...storageHints("CSINode", "VolumeAttachment"),
    podLeft: (_pod, { spec }) => !!spec.volumes?.some((volume) => isClaimed(volume) || inTreeDisk(volume)),
  },
};
