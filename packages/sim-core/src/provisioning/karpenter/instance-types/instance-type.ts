import { CAPACITY_TYPE_LABEL, ON_DEMAND, SPOT } from "../../../api/karpenter-names.ts";
import type { Amounts } from "../../../api/pod/resources.ts";
import type { Labels } from "../../../api/shapes/meta.ts";
import { ZONE_LABEL } from "../../../api/well-known.ts";
import { own } from "../../../support/json.ts";
import { memoByIdentityAndText } from "../../../support/memo.ts";
import {
  allows,
  allowsAbsence,
  isWellKnownLabel,
  type Requirement,
  type Requirements,
} from "../scheduling/requirements.ts";

export interface Offering {
  zone: string;
  capacityType: string;
  /** For an hour. */
  price: number;
  /** What it really costs, where a NodeOverlay has changed `price`. */
  billedPrice?: number;
  isEstimate: boolean;
  /** Of the zone and the capacity type. */
  labels: Labels;
  /** Karpenter has found it sold out. */
  isUnavailable?: boolean;
}

export interface InstanceType {
  name: string;
  labels: Labels;
  /** The provider's labels that it is known not to have. Of the rest that it lacks here, nothing is known. */
  lacks: readonly string[];
  capacity: Amounts;
  allocatable: Amounts;
  offerings: readonly Offering[];
}

function valuesOf({ labels, offerings }: InstanceType, key: string): string[] {
  const value = own(labels, key);
  return value === undefined ? offerings.flatMap((offering) => own(offering.labels, key) ?? []) : [value];
}

export function meets({ labels, lacks }: InstanceType, requirements: Requirements): boolean {
  for (const requirement of requirements) {
    const value = own(labels, requirement.key);
    if (
      value === undefined ? lacks.includes(requirement.key) && !allowsAbsence(requirement) : !allows(requirement, value)
    )
      return false;
  }
  return true;
}

/** The provider's labels that the requirements ask about, and whose value on this type is not known. */
export const unansweredBy = (type: InstanceType, requirements: Requirements): Requirement[] =>
  [...requirements].filter(
    ({ key }) =>
      isWellKnownLabel(key) &&
      !key.startsWith("karpenter.sh/") &&
      !type.lacks.includes(key) &&
      valuesOf(type, key).length === 0,
  );

export function isAllowed({ labels }: Offering, requirements: Requirements): boolean {
  for (const key in labels) if (!requirements.allows(key, labels[key]!)) return false;
  return true;
}

const isUsable = (offering: Offering, requirements: Requirements) =>
  !offering.isUnavailable && isAllowed(offering, requirements);

export const hasOffering = ({ offerings }: InstanceType, requirements: Requirements): boolean =>
  offerings.some((offering) => isUsable(offering, requirements));

export const offeringsOf = ({ offerings }: InstanceType, requirements: Requirements): Offering[] =>
  offerings.filter((offering) => isUsable(offering, requirements));

export const cheapestPrice = (type: InstanceType, requirements: Requirements): number =>
  Math.min(...offeringsOf(type, requirements).map(({ price }) => price));

/** The provider buys spot where it may, in any of the allowed zones. */
export function worstLaunchPrice(type: InstanceType, requirements: Requirements): number {
  const offerings = offeringsOf(type, requirements);
  const pricesOf = (kind: string) =>
    offerings.filter(({ capacityType }) => capacityType === kind).map(({ price }) => price);
  const prices = [SPOT, ON_DEMAND].map(pricesOf).find(({ length }) => length > 0);
  return prices ? Math.max(...prices) : Infinity;
}

/** What a node with these labels was bought as. */
export const offeringOfNode = ({ offerings }: InstanceType, labels: Labels): Offering | undefined =>
  offerings.find(
    ({ zone, capacityType }) => zone === labels[ZONE_LABEL] && capacityType === labels[CAPACITY_TYPE_LABEL],
  );

/** The requirements with `minValues` for which the types have too few distinct values. */
export const shortOfMinValues = (types: readonly InstanceType[], requirements: Requirements) =>
  [...requirements]
    .filter(({ minValues }) => minValues !== undefined)
    .map((requirement) => ({
      requirement,
      found: new Set(types.flatMap((type) => valuesOf(type, requirement.key))).size,
    }))
    .filter(({ requirement, found }) => found < requirement.minValues!);

const valuesAmong = memoByIdentityAndText((types: readonly InstanceType[], key) => [
  ...new Set(types.flatMap((type) => valuesOf(type, key))),
]);

/** The values that a pool's nodes could have for the label, as far as they can be listed. */
export function domainsOf(types: readonly InstanceType[], requirements: Requirements, key: string): string[] {
  const stated = requirements.get(key);
  if (stated && !stated.complement) return [...stated.values];
  return valuesAmong(types, key).filter((value) => requirements.allows(key, value));
}
