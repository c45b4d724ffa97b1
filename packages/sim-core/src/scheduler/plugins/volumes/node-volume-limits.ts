import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { CSINode, PersistentVolume } from "../../../api/shapes/storage.ts";
import { CLAIM, VOLUME } from "../../../api/storage/claims.ts";
import { countOf, groupBy } from "../../../support/collections.ts";
import { obstacle, resolvable } from "../../framework/filter.ts";
import type { Plugin } from "../../framework/plugin.ts";
import { podsOnCandidateNodes } from "../../framework/read-keys.ts";
import { storageHints } from "./claims.ts";
import type { Disk } from "./disks.ts";
import { diskOfVolume, disksOf, mayBeDisk } from "./disks.ts";
import { noticeUnknownAttachLimit } from "./unknown-attach-limits.ts";

const NAME = "NodeVolumeLimits";
const TOO_MANY = resolvable(NAME, "node(s) exceed max volume count");

const KINDS = [CLAIM, VOLUME, "StorageClass", "CSINode", "VolumeAttachment"];

interface VolumeAttachment extends KubeObject {
  spec?: { nodeName?: string; source?: { persistentVolumeName?: string } };
}

export const nodeVolumeLimits: Plugin = {
  name: NAME,
  needs: "a node that can attach its volumes",
  preFilter({ pod, cache, store, features }) {
    const wanted = disksOf(pod, store);
    if (wanted.length === 0 || store.count("CSINode") === 0) return undefined;
    const counted = features.volumeAttachmentsCount ? store.list<VolumeAttachment>("VolumeAttachment") : [];
    const attachments = groupBy(counted, ({ spec }) => spec?.nodeName);

    function disksOn(slot: number): Disk[] {
      const lingering = (attachments.get(cache.nameOf(slot)) ?? []).flatMap(({ spec }) => {
        const volume = store.find<PersistentVolume>(
          "PersistentVolume",
          undefined,
          spec?.source?.persistentVolumeName ?? "",
        );
        return (volume && diskOfVolume(volume)) ?? [];
      });
      return [...lingering, ...cache.podsOnNode[slot]!.flatMap((other) => disksOf(other.pod, store))];
    }

    function excesses(slot: number) {
      const drivers = store.find<CSINode>("CSINode", undefined, cache.nameOf(slot))?.spec.drivers ?? [];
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
  reserve(pod, node, world) {
    if (pod.spec.volumes) world.withoutFootprint(() => noticeUnknownAttachLimit(world, pod, node.metadata.name));
  },
  kinds: KINDS,
  reads: (scope) => [
    ...(scope.context.pod.spec.volumes?.some(mayBeDisk) ? KINDS : []),
    ...(scope.filter ? podsOnCandidateNodes(scope) : []),
  ],
  queueingHints: {
    ...storageHints("CSINode", "VolumeAttachment"),
    podLeft: (_pod, { spec }) => !!spec.volumes?.some(mayBeDisk),
  },
};
