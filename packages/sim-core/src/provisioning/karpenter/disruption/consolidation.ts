// Whether some nodes can be deleted, or replaced by one that costs less.

import { CAPACITY_TYPE_LABEL, ON_DEMAND, SPOT } from "../../../api/karpenter-names.ts";
import { INSTANCE_TYPE_LABEL } from "../../../api/well-known.ts";
import { sumOf } from "../../../support/collections.ts";
import { counted } from "../../../support/phrases.ts";
import {
  cheapestPrice,
  type InstanceType,
  offeringOfNode,
  shortOfMinValues,
  worstLaunchPrice,
} from "../instance-types/instance-type.ts";
import { isOverLimit, purchaseOf } from "../provisioning/launch.ts";
import type { NewClaim } from "../scheduling/new-claim.ts";
import { oneOf } from "../scheduling/requirements.ts";
import { type Command, commandOf } from "./commands.ts";
import type { Candidate, Obstacle, Survey } from "./survey.ts";
import { tryWithout } from "./trial.ts";

const SPOT_ONLY = [oneOf(CAPACITY_TYPE_LABEL, [SPOT])];
/** Fewer would have Karpenter trade down, again and again, to the machines most likely to be interrupted. */
const LEAST_SPOT_TYPES = 15;

export const isObstacle = (outcome: Command | Obstacle): outcome is Obstacle => "rule" in outcome;

const typeNameOf = ({ labels }: Candidate) => labels[INSTANCE_TYPE_LABEL];
const rounded = (price: number) => Number(price.toPrecision(4));

export function priceOf({ state }: Survey, candidate: Candidate): number | undefined {
  const { offered = [] } = state.templates().find(({ pool }) => pool === candidate.pool) ?? {};
  const type = offered.find(({ name }) => name === typeNameOf(candidate));
  return type && offeringOfNode(type, candidate.labels)?.price;
}

function notCheaper({ types, requirements }: Pick<NewClaim, "types" | "requirements">, price: number): Obstacle {
  const [best] = types.toSorted((a, b) => worstLaunchPrice(a, requirements) - worstLaunchPrice(b, requirements));
  const cheapest = best
    ? `: ${best.name} at ${rounded(worstLaunchPrice(best, requirements))} against ${rounded(price)}`
    : "";
  return {
    rule: "NoCheaperNode",
    text: `its pods need a new node, and none is cheaper${cheapest}`,
    message: "Can't replace with a cheaper node",
  };
}

/** Several nodes are not traded for one of their own type: deleting the others does the same. */
function priceToBeat(survey: Survey, candidates: readonly Candidate[], types: readonly InstanceType[]): number {
  const sameType = candidates.filter(
    (candidate) => candidates.length > 1 && types.some(({ name }) => name === typeNameOf(candidate)),
  );
  return Math.min(...sameType.map((candidate) => priceOf(survey, candidate) ?? Infinity));
}

function cheaperThan(
  survey: Survey,
  candidates: readonly Candidate[],
  claim: NewClaim,
): Pick<NewClaim, "types" | "requirements"> | Obstacle {
  const price = sumOf(candidates, (candidate) => priceOf(survey, candidate) ?? -Infinity);
  const maySpot = claim.requirements.allows(CAPACITY_TYPE_LABEL, SPOT);
  const isSpotToSpot = maySpot && candidates.every(({ labels }) => labels[CAPACITY_TYPE_LABEL] === SPOT);
  if (isSpotToSpot && !survey.state.config.flags["feature-gates"].SpotToSpotConsolidation) {
    const message = "SpotToSpotConsolidation is disabled, can't replace a spot node with a spot node";
    return {
      rule: "SpotToSpot",
      text: "its pods need a new node, and replacing spot with spot takes the feature gate SpotToSpotConsolidation",
      message,
    };
  }
  // A replacement that may be spot must be, or a stock-out could make it dearer than what it replaces.
  const requirements =
    isSpotToSpot || (maySpot && claim.requirements.allows(CAPACITY_TYPE_LABEL, ON_DEMAND))
      ? claim.requirements.and(SPOT_ONLY)
      : claim.requirements;
  const below = (some: readonly InstanceType[], most: number) =>
    some.filter((type) => worstLaunchPrice(type, requirements) < most);
  const cheaper = below(claim.types, price);
  const types = below(cheaper, priceToBeat(survey, candidates, cheaper)).sort(
    (a, b) => cheapestPrice(a, requirements) - cheapestPrice(b, requirements),
  );
  if (types.length === 0) return notCheaper({ types: claim.types, requirements }, Math.max(0, price));
  const [short] = shortOfMinValues(types, requirements);
  if (short) {
    const { key, minValues } = short.requirement;
    return {
      rule: "MinValues",
      text: `the cheaper types have ${short.found} of the ${minValues} values of ${key} that its pool asks for`,
      message: `Filtering by price: minValues requirement is not met for label(s) (label(s)=[${key}])`,
    };
  }
  if (!isSpotToSpot || candidates.length > 1) return { types, requirements };
  if (types.length < LEAST_SPOT_TYPES) {
    const message = `SpotToSpotConsolidation requires ${LEAST_SPOT_TYPES} cheaper instance type options than the current candidate to consolidate, got ${types.length}`;
    return {
      rule: "SpotToSpot",
      text: `replacing spot with spot takes ${LEAST_SPOT_TYPES} cheaper types, and there are ${types.length}`,
      message,
    };
  }
  const fewest = types.findIndex(
    (_type, at) => at + 1 >= LEAST_SPOT_TYPES && shortOfMinValues(types.slice(0, at + 1), requirements).length === 0,
  );
  return { types: types.slice(0, fewest + 1), requirements };
}

export function consolidate(survey: Survey, candidates: readonly Candidate[]): Command | Obstacle {
  const trial = tryWithout(survey, candidates);
  if (trial.obstacle) return trial.obstacle;
  const [claim, ...more] = trial.claims;
  if (!claim) return commandOf("Underutilized", candidates, trial, []);
  if (more.length > 0) {
    const count = trial.claims.length;
    return {
      rule: "NeedsSeveralNodes",
      text: `its pods would need ${counted(count, "new node")}`,
      message: `Can't remove without creating ${count} candidates`,
    };
  }
  if (isOverLimit(survey.state, claim.template))
    return { rule: "Limits", text: `its pods need a new node, and ${claim.template.name} is past its limits` };
  const cheaper = cheaperThan(survey, candidates, claim);
  return "rule" in cheaper
    ? cheaper
    : commandOf("Underutilized", candidates, trial, [purchaseOf({ ...claim, ...cheaper })]);
}

/** Upstream's check, 15s later, that a trial still comes out the same. */
export function stillHolds(survey: Survey, candidates: readonly Candidate[], { replacements }: Command): boolean {
  const { obstacle, claims } = tryWithout(survey, candidates);
  if (obstacle || claims.length !== replacements.length) return false;
  return replacements.every(({ types }) => types.every((name) => claims[0]!.types.some((type) => type.name === name)));
}
