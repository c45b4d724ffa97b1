// A VPA's recommendation as it applies to one pod, with every cap in upstream's order.

import { type Amounts, amountsOf } from "../../api/pod/resources.ts";
import type { ContainerPolicy, VerticalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { Container, Pod } from "../../api/shapes/pod.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { sumOf } from "../../support/collections.ts";
import { limitFor, type Range, rangeIn, requestFor, SIZED_RESOURCES, type Size, scaled, sizeOf } from "./limits.ts";

const FIGURES = ["target", "lowerBound", "upperBound"] as const;
type Figure = (typeof FIGURES)[number];

/** For one container. Its figures are empty when nothing is recommended for it. */
export interface CappedRecommendation extends Record<Figure, Amounts> {
  container: Container;
  policy: ContainerPolicy;
  size: Size;
}

function policyFor({ spec }: VerticalPodAutoscaler, { name }: Container): ContainerPolicy {
  const named = (wanted: string) => spec.resourcePolicy?.containerPolicies?.find((it) => it.containerName === wanted);
  return named(name) ?? named("*") ?? {};
}

/** The recommender would never publish what the policy leaves out, but a hand-written status may hold it. */
function published(vpa: VerticalPodAutoscaler, container: Container): CappedRecommendation {
  const policy = policyFor(vpa, container);
  const given = vpa.status?.recommendation?.containerRecommendations?.find((it) => it.containerName === container.name);
  const controlled: readonly string[] = policy.mode === "Off" ? [] : (policy.controlledResources ?? SIZED_RESOURCES);
  const figure = (name: Figure) =>
    Object.fromEntries(Object.entries(amountsOf(given?.[name])).filter(([resource]) => controlled.includes(resource)));
  const figures = { target: figure("target"), lowerBound: figure("lowerBound"), upperBound: figure("upperBound") };
  return { container, policy, size: sizeOf(container), ...figures };
}

/** A bound of 0 is none, and the upper one has the last word. */
function within(amount: number, least = 0, most = 0): number {
  return Math.min(Math.max(amount, least), most || Number.POSITIVE_INFINITY);
}

/** Scales every container by the same factor until the pod's totals are in range. */
function fitPodRange(all: readonly CappedRecommendation[], figure: Figure, resource: string, range: Range): void {
  const [min = 0, max = 0] = [range.min[resource], range.max[resource]];
  const wanted = (recommendation: CappedRecommendation) =>
    recommendation[figure][resource] ?? recommendation.size.requests[resource] ?? 0;
  const requests = sumOf(all, wanted);
  const limits = sumOf(all, (recommendation) => limitFor(resource, wanted(recommendation), recommendation.size, range));
  if (limits === 0) return;
  const [from, to] = requests < min ? [requests, min] : [limits, within(limits, min, max)];
  if (from === to) return;
  for (const recommendation of all)
    if (wanted(recommendation) > 0) recommendation[figure][resource] = scaled(wanted(recommendation), from, to);
}

function capped(amount: number, resource: string, { policy, size }: CappedRecommendation, range: Range): number {
  const [min = 0, max = 0] = [range.min[resource], range.max[resource]];
  const least = Math.max(min, requestFor(resource, min, size, range));
  const inRange = within(amount, least, requestFor(resource, max, size, range));
  const allowed = within(inRange, amountsOf(policy.minAllowed)[resource], amountsOf(policy.maxAllowed)[resource]);
  return policy.controlledValues === "RequestsOnly" ? within(allowed, 0, size.limits[resource]) : allowed;
}

/** One for each regular container, in the pod's order. */
export function recommendationFor(
  store: StoreReader,
  vpa: VerticalPodAutoscaler,
  { metadata, spec }: Pod,
): CappedRecommendation[] {
  const all = spec.containers.map((container) => published(vpa, container));
  const podRange = rangeIn(store, metadata.namespace, "Pod");
  const containerRange = rangeIn(store, metadata.namespace, "Container");
  for (const figure of FIGURES) {
    if (all.every((recommendation) => Object.keys(recommendation[figure]).length === 0)) continue;
    for (const resource of SIZED_RESOURCES) fitPodRange(all, figure, resource, podRange);
    for (const recommendation of all) {
      for (const [resource, amount] of Object.entries(recommendation[figure])) {
        recommendation[figure][resource] = capped(amount, resource, recommendation, containerRange);
      }
    }
  }
  return all;
}
