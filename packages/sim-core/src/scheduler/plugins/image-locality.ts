import type { Node } from "../../api/shapes/node.ts";
import { memoByIdentity } from "../../support/memo.ts";
import type { Column } from "../cache/column.ts";
import { MAX_SCORE, type Plugin } from "../framework/plugin.ts";

const MEBIBYTE = 1024 * 1024;
const SMALLEST_BYTES = 23 * MEBIBYTE;
const LARGEST_BYTES_PER_CONTAINER = 1000 * MEBIBYTE;

const imageCountOf = (node: Node) => node.status.images?.length ?? 0;

const withTag = (image: string) => (image.lastIndexOf(":") <= image.lastIndexOf("/") ? `${image}:latest` : image);

/** Keyed by a column's values, which are replaced when a node changes. */
const holdersIn = memoByIdentity((values: Column["values"]) => values.reduce((sum, at) => sum + Math.sign(at), 0));

export const imageLocality: Plugin = {
  name: "ImageLocality",
  score({ pod: { spec }, cache, features }, slots, scores) {
    if (cache.perNodeValues("image count", imageCountOf).largest === 0) return 0;
    const run = [...(spec.initContainers ?? []), ...spec.containers].map(({ image = "" }) => image);
    const mounted = features.imageVolumesInLocality ? spec.volumes?.flatMap(({ image }) => image?.reference ?? []) : [];
    const images = [...run, ...(mounted ?? [])].map((image) => {
      const name = withTag(image);
      const positionOn = (node: Node) =>
        (node.status.images?.findIndex(({ names }) => names?.includes(name)) ?? -1) + 1;
      const positions = cache.perNodeValues(`image ${name}`, positionOn).values;
      // An image that few nodes have counts for less, so that pods do not all pile onto those.
      return { positions, share: holdersIn(positions) / cache.order.length };
    });
    const largestBytes = LARGEST_BYTES_PER_CONTAINER * (features.imageVolumesWeighAsContainers ? images : run).length;
    for (let at = 0; at < slots.length; at++) {
      const slot = slots[at]!;
      let bytes = 0;
      for (const { positions, share } of images) {
        if (positions[slot] === 0) continue;
        bytes += Math.trunc((cache.nodes[slot]!.status.images![positions[slot]! - 1]!.sizeBytes ?? 0) * share);
      }
      const clamped = Math.min(Math.max(bytes, SMALLEST_BYTES), largestBytes);
      scores[at] = (MAX_SCORE * (clamped - SMALLEST_BYTES)) / (largestBytes - SMALLEST_BYTES);
    }
    return scores;
  },
  reads: () => [],
};
