import type { Node } from "../../api/shapes/node.ts";
import { REGION_LABEL, ZONE_LABEL } from "../../api/well-known.ts";
import { obstacle, type Plugin, unresolvable, vetoing } from "../plugin.ts";
import { claimsOf, storageHints, volumeOf } from "./claims.ts";

const NAME = "VolumeZone";
const WRONG_ZONE = unresolvable(NAME, "node(s) had no available volume zone");

/** Each label, and the one that a node may have in its place. */
const TOPOLOGY_LABELS = [
  ["failure-domain.beta.kubernetes.io/zone", ZONE_LABEL],
  ["failure-domain.beta.kubernetes.io/region", REGION_LABEL],
  [ZONE_LABEL, ZONE_LABEL],
  [REGION_LABEL, REGION_LABEL],
] as const;

export const volumeZone: Plugin = {
  name: NAME,
  ignoresPods: true,
  filter({ pod, cluster, store }) {
    const uses = claimsOf(pod, store).filter(({ claim, isEphemeral }) => claim?.spec.volumeName && !isEphemeral);
    const lost = uses.find(({ claim }) => !volumeOf(claim!, store));
    if (lost) {
      const { volumeName } = lost.claim!.spec;
      const veto = unresolvable(NAME, `persistentvolume "${volumeName}" not found`);
      return vetoing(veto, `volume ${volumeName} of claim ${lost.name} does not exist`, lost.field);
    }
    const demands = uses.flatMap((use) =>
      TOPOLOGY_LABELS.flatMap(([key, successor]) => {
        const values = volumeOf(use.claim!, store)!.metadata.labels?.[key]?.split("__");
        return values ? [{ use, key, successor, values }] : [];
      }),
    );
    if (demands.length === 0) return undefined;
    const unmetOn = ({ metadata: { labels = {} } }: Node) =>
      TOPOLOGY_LABELS.some(([key]) => key in labels)
        ? demands.filter(({ key, successor, values }) => !values.includes(labels[key] ?? labels[successor] ?? ""))
        : [];
    return {
      check: (slot) => (unmetOn(cluster.nodes[slot]!).length > 0 ? WRONG_ZONE : undefined),
      explain: (slot) =>
        unmetOn(cluster.nodes[slot]!).map(({ use, key, values }) =>
          obstacle(WRONG_ZONE, `the volume of claim ${use.name} is in ${key}=${values.join(" or ")}`, use.field),
        ),
    };
  },
  retryWhen: storageHints("PersistentVolume", "StorageClass"),
};
