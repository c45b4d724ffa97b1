// From the results of a scenario's variants to what a reviewer asks: what broke, which fixes hold, and which to choose.

import { BASE_VARIANT } from "../../scenario/format/schema.ts";
import { worstStatus } from "../../simulation/verdict.ts";
import { groupBy } from "../../support/collections.ts";
import { counted, listed } from "../../support/phrases.ts";
import { type Choice, type Contender, choose } from "./choice.ts";
import type { VariantOutline } from "./outline.ts";
import { type JudgedVariant, type Reason, type Standing, standingOf, type VariantResult } from "./standing.ts";

export interface Candidate extends JudgedVariant {
  /** The same fix, or the same lack of one, under other conditions. */
  retests: JudgedVariant[];
}

export interface Decision extends Choice {
  scenario: string;
  /** `The incident reproduces. 1 of 3 fixes holds: priority-class.` */
  headline: string;
  /** Whether the base violates an expectation, under its own conditions or others. Only then is a fix chosen. */
  isBroken: boolean;
  /** What the advice does not cover. */
  caveat?: string;
  base: Candidate;
  /** The choice first, then those that hold, and those that fail last. */
  candidates: Candidate[];
}

const STANDINGS: Standing[] = ["holds", "unknown", "fails"];

const ONE_RUN = "Each variant ran once; simsched prove tries every order of events.";

const namesOf = (variants: readonly { name: string }[]) => variants.map(({ name }) => name);

/** Groups the variants by their fix. The base's group comes first. */
function candidatesOf(outlines: readonly VariantOutline[], results: ReadonlyMap<string, VariantResult[]>): Candidate[] {
  const judged = new Map(
    outlines.map(({ test: _, isSameFixInferred, ...outline }) => {
      const own = results.get(outline.name)!;
      return [
        outline.name,
        { isSameFixInferred, variant: { ...outline, ...standingOf(own), status: worstStatus(own) } },
      ];
    }),
  );
  const fixOf = (name: string): JudgedVariant => {
    const { variant, isSameFixInferred } = judged.get(name)!;
    if (variant.sameFixAs === undefined) return variant;
    const fix = fixOf(variant.sameFixAs);
    // What turns a failing fix into one that holds is a fix of its own.
    return isSameFixInferred && fix.standing === "fails" && variant.standing === "holds" ? variant : fix;
  };
  const variants = [...judged.values()].map(({ variant }) => variant);
  return [...groupBy(variants, ({ name }) => fixOf(name))].map(([fix, group]) => ({
    ...fix,
    sameFixAs: undefined,
    retests: group.filter((variant) => variant !== fix),
  }));
}

/** Why a candidate's passes do not show that it fixes the incident. */
function doubtsOn(candidate: Candidate, { test }: VariantOutline, incident: readonly JudgedVariant[]): Reason[] {
  const redefined = test.redefined.filter((name) => incident.some(({ violated }) => violated.includes(name)));
  const meetsIncident = incident.length === 0 || incident.some(({ name }) => candidate.buildsOn.includes(name));
  const surprises = candidate.retests.filter(({ status, standing }) => status !== "ok" && standing !== "holds");
  return [
    test.dropped.length > 0 ? `is not checked against ${listed(test.dropped)}` : [],
    redefined.length > 0 ? `has its own definition of ${listed(redefined)}, which the incident violates` : [],
    test.replacesTimeline ? "replaces the base's timeline" : [],
    meetsIncident ? [] : `is not tried under the conditions of ${listed(namesOf(incident))}`,
    surprises.length > 0 ? `is not as declared in ${listed(namesOf(surprises))}` : [],
  ]
    .flat()
    .map((summary) => ({ summary }));
}

function headlineOf(base: Candidate, incident: readonly JudgedVariant[], candidates: readonly Candidate[]): string {
  const tally = (noun: string, plural: string) => {
    const holding = namesOf(candidates.filter(({ standing }) => standing === "holds"));
    if (candidates.length === 0) return "";
    if (holding.length === 0)
      return ` No ${noun} ${candidates.some(({ standing }) => standing === "unknown") ? "is known to hold" : "holds"}.`;
    if (candidates.length === 1) return ` The ${noun} holds: ${holding[0]}.`;
    const verb = holding.length === 1 ? "holds" : "hold";
    return ` ${holding.length} of ${counted(candidates.length, noun, plural)} ${verb}: ${listed(holding)}.`;
  };
  const [first] = incident;
  if (!first)
    return base.standing === "holds"
      ? `The base meets every expectation.${tally("variant", "variants")}`
      : `The incident is not confirmed: the base ${base.reasons[0]!.summary}.`;
  const opening =
    first.status === "ok"
      ? `The incident reproduces${first === base ? "" : ` in ${first.name}`}.`
      : `${first === base ? "The base" : first.name} violates ${listed(first.violated)}.`;
  return opening + tally("fix", "fixes");
}

/** Undefined unless there are several variants, and each has a result. */
export function decide(outlines: readonly VariantOutline[], results: readonly VariantResult[]): Decision | undefined {
  const byVariant = groupBy(results, ({ variant }) => variant);
  if (outlines.length < 2 || !outlines.every(({ name }) => byVariant.has(name))) return undefined;
  const [base, ...others] = candidatesOf(outlines, byVariant) as [Candidate, ...Candidate[]];
  const incident = [base, ...base.retests].filter(({ standing }) => standing === "fails");
  const candidates = others.map((candidate): Candidate => {
    const outline = outlines.find(({ name }) => name === candidate.name)!;
    const reasons = candidate.standing === "holds" ? doubtsOn(candidate, outline, incident) : [];
    return reasons.length > 0 ? { ...candidate, standing: "unknown", reasons } : candidate;
  });

  const retests = new Set(namesOf([base, ...others].flatMap((candidate) => candidate.retests)));
  const contenders = candidates
    .filter(({ standing }) => standing === "holds")
    .map(
      (candidate): Contender => ({
        name: candidate.name,
        runs: byVariant.get(candidate.name)!.flatMap(({ totals, span }) => (totals && span ? { totals, span } : [])),
        conditions: candidate.buildsOn.find((name) => retests.has(name)) ?? BASE_VARIANT,
        limits: namesOf(candidate.retests.filter(({ standing }) => standing !== "holds")),
      }),
    );
  const isBroken = incident.length > 0;
  const { choice, advice }: Choice = isBroken && contenders.length > 0 ? choose(contenders) : { advice: [] };
  const rankOf = ({ name, standing }: Candidate) => (name === choice ? -1 : STANDINGS.indexOf(standing));
  return {
    scenario: results[0]!.scenario,
    headline: headlineOf(base, incident, candidates),
    isBroken,
    choice,
    advice,
    caveat: advice.length > 0 && contenders[0]!.runs.length === 1 ? ONE_RUN : undefined,
    base,
    candidates: candidates.toSorted((a, b) => rankOf(a) - rankOf(b)),
  };
}
