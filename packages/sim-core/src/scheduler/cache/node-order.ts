import type { Node } from "../../api/shapes/node.ts";
import { REGION_LABEL, ZONE_LABEL } from "../../api/well-known.ts";
import { groupBy } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";

export const zoneKeyOf = memoByIdentity(({ metadata: { labels = {} } }: Node): string => {
  const region = labels["failure-domain.beta.kubernetes.io/region"] ?? labels[REGION_LABEL] ?? "";
  return `${region}/${labels["failure-domain.beta.kubernetes.io/zone"] ?? labels[ZONE_LABEL] ?? ""}`;
});

/** The slots as the scheduler visits them: one from each zone in turn, so that a sample covers every zone. */
export function visitingOrder(nodes: readonly (Node | undefined)[]): Int32Array {
  const slots = [...nodes.keys()].filter((slot) => nodes[slot]);
  const names = nodes.map((node) => node?.metadata.name);
  slots.sort((a, b) => compareText(names[a]!, names[b]!));
  let zones = [...groupBy(slots, (slot) => zoneKeyOf(nodes[slot]!)).values()];
  const order: number[] = [];
  for (let round = 0; zones.length > 0; round++) {
    for (const zone of zones) order.push(zone[round]!);
    zones = zones.filter((zone) => zone.length > round + 1);
  }
  return Int32Array.from(order);
}
