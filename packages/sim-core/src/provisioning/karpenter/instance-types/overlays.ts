// NodeOverlays change the price that Karpenter decides by, and add resources that it cannot know of.

import { amountsOf } from "../../../api/pod/resources.ts";
import type { NodeOverlay } from "../../../api/shapes/karpenter.ts";
import type { Labels } from "../../../api/shapes/meta.ts";
import { compareText } from "../../../support/json.ts";
import { Requirements } from "../scheduling/requirements.ts";
import type { InstanceType } from "./instance-type.ts";

function adjusted(price: number, { price: fixed, priceAdjustment = "0" }: NodeOverlay["spec"]): number {
  if (fixed !== undefined) return Number(fixed);
  const change = Number.parseFloat(priceAdjustment);
  return Math.max(0, price + (priceAdjustment.endsWith("%") ? (price * change) / 100 : change));
}

export function withOverlays(
  types: readonly InstanceType[],
  overlays: readonly NodeOverlay[],
  poolLabels: Labels,
): InstanceType[] {
  const heaviestFirst = overlays
    .toSorted((a, b) => (b.spec.weight ?? 0) - (a.spec.weight ?? 0) || compareText(b.metadata.name, a.metadata.name))
    .map(({ spec }) => ({ spec, wanted: Requirements.of(spec.requirements) }));
  return types.map((type) => {
    const matches = type.offerings.map(({ labels }) => {
      const node = Requirements.ofLabels({ ...poolLabels, ...type.labels, ...labels });
      return heaviestFirst.filter(({ wanted }) => !node.unmet(wanted)).map(({ spec }) => spec);
    });
    const offerings = type.offerings.map((offering, at) => {
      const pricing = matches[at]!.find(({ price, priceAdjustment }) => (price ?? priceAdjustment) !== undefined);
      return pricing
        ? { ...offering, price: adjusted(offering.price, pricing), billedPrice: offering.price }
        : offering;
    });
    const added = Object.assign(
      {},
      ...matches
        .flat()
        .reverse()
        .map(({ capacity }) => amountsOf(capacity)),
    );
    return {
      ...type,
      offerings,
      capacity: { ...type.capacity, ...added },
      allocatable: { ...type.allocatable, ...added },
    };
  });
}
