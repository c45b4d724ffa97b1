import type { Node } from "../../../api/shapes/node.ts";
import { CLAIM, usesClaims, VOLUME } from "../../../api/storage/claims.ts";
import { REGION_LABEL, ZONE_LABEL } from "../../../api/well-known.ts";
import { obstacle, rejectingInPreFilter, unresolvable } from "../../framework/filter.ts";
import type { Plugin } from "../../framework/plugin.ts";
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
  needs: "a node in the zone of its volume",
  ignoresPods: true,
  preFilter({ pod, cache, store }) {
    const uses = claimsOf(pod, store).filter(({ claim, isEphemeral }) => claim?.spec.volumeName && !isEphemeral);
    const lost = uses.find(({ claim }) => !volumeOf(claim!, store));
    if (lost) {
      const { volumeName } = lost.claim!.spec;
      const preFilterRejection = unresolvable(NAME, `persistentvolume "${volumeName}" not found`);
      return rejectingInPreFilter(
        preFilterRejection,
        `volume ${volumeName} of claim ${lost.name} does not exist`,
        lost.field,
      );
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
      check: (slot) => (unmetOn(cache.nodes[slot]!).length > 0 ? WRONG_ZONE : undefined),
      explain: (slot) =>
        unmetOn(cache.nodes[slot]!).map(({ use, key, values }) =>
          obstacle(WRONG_ZONE, `the volume of claim ${use.name} is in ${key}=${values.join(" or ")}`, use.field),
        ),
    };
  },
  kinds: [CLAIM, VOLUME],
  reads: ({ context }) => (usesClaims(context.pod) ? [CLAIM, VOLUME] : []),
  queueingHints: storageHints("PersistentVolume", "StorageClass"),
};
