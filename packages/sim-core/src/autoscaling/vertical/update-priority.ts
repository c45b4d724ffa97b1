// Whether the updater wants a pod changed, from when, and how badly.

import { limitRangesIn } from "../../admission/builtin/limit-ranger.ts";
import { describeAmount } from "../../api/quantity.ts";
import { refOf } from "../../api/ref.ts";
import type { EvictionRequirement, VerticalPodAutoscaler } from "../../api/shapes/autoscalers.ts";
import type { ContainerStatus, Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { sumOf } from "../../support/collections.ts";
import { MINUTE_MS } from "../../support/duration.ts";
import { listed } from "../../support/phrases.ts";
import type { Rank } from "../evicting.ts";
import type { VpaSettings } from "../settings.ts";
import { type CappedRecommendation, recommendationFor } from "./capping.ts";
import { SIZED_RESOURCES } from "./limits.ts";
import { asRunning } from "./resize.ts";
import { OBSERVED_ANNOTATION } from "./sizing.ts";

const QUICK_OOM_MS = 10 * MINUTE_MS;

export interface UpdatePriority {
  dueAtMs: number;
  rank: Rank;
  why: string;
}

interface Gap {
  resource: string;
  request: number | undefined;
  target: number;
  isOutOfBounds: boolean;
  /** The target itself is outside the bounds, so a pod that gets it is evicted again. */
  neverSettles: boolean;
}

const gapsOf = ({ size, target, lowerBound, upperBound }: CappedRecommendation): Gap[] =>
  Object.entries(target).map(([resource, amount]) => {
    const request = size.requests[resource];
    const isOutside = (value: number) => value < (lowerBound[resource] ?? 0) || value > (upperBound[resource] ?? value);
    const isOutOfBounds = request === undefined || isOutside(request);
    return { resource, request, target: amount, isOutOfBounds, neverSettles: isOutside(amount) };
  });

function relativeDifference(gaps: readonly Gap[], resource: string): number {
  const own = gaps.filter((gap) => gap.resource === resource);
  const requested = sumOf(own, ({ request = 0 }) => request);
  return Math.abs(requested - sumOf(own, ({ target }) => target)) / Math.max(requested, 1);
}

interface StatusWithHistory extends ContainerStatus {
  lastState?: { terminated?: { reason?: string; startedAt?: string; finishedAt?: string } };
}

function ranOutOfMemoryQuickly(pod: Pod, { container, policy }: CappedRecommendation): boolean {
  const statuses: StatusWithHistory[] = pod.status.containerStatuses ?? [];
  const last = statuses.find(({ name }) => name === container.name)?.lastState?.terminated;
  if (policy.mode === "Off" || last?.reason !== "OOMKilled") return false;
  return Date.parse(last.finishedAt ?? "") - Date.parse(last.startedAt ?? "") < QUICK_OOM_MS;
}

function meetsRequirements(
  { size: { requests }, target }: CappedRecommendation,
  requirements: readonly EvictionRequirement[],
) {
  if (Object.keys(target).length === 0) return false;
  if (SIZED_RESOURCES.some((resource) => requests[resource] === undefined)) return true;
  return requirements.every(({ resources, changeRequirement }) => {
    const direction = changeRequirement === "TargetHigherThanRequests" ? 1 : -1;
    return resources.some((resource) => Math.sign((target[resource] ?? 0) - (requests[resource] ?? 0)) === direction);
  });
}

function describeGap({ store }: World, { metadata }: Pod, { resource, request, target, neverSettles }: Gap): string {
  const requested = request === undefined ? "no" : `${describeAmount(resource, request)} of`;
  const gap = `It requests ${requested} ${resource}, and the VPA recommends ${describeAmount(resource, target)}.`;
  if (!neverSettles) return gap;
  const ranges = limitRangesIn(store, metadata.namespace).filter(({ spec }) =>
    spec.limits?.some(({ type, min, max }) => type === "Pod" && (min?.[resource] ?? max?.[resource]) !== undefined),
  );
  const cause =
    ranges.length > 0 ? `, since the VPA scales each of them separately to fit ${listed(ranges.map(refOf))}` : "";
  return `${gap} That target is outside the recommendation's own bounds${cause}.`;
}

/** Undefined for a pod that the updater will leave alone however long it runs. */
export function updatePriorityOf(
  world: World,
  vpa: VerticalPodAutoscaler,
  pod: Pod,
  flags: VpaSettings,
): UpdatePriority | undefined {
  const observed = pod.metadata.annotations?.[OBSERVED_ANNOTATION]?.split(", ");
  const all = recommendationFor(world.store, vpa, asRunning(pod));
  const requirements = vpa.spec.updatePolicy?.evictionRequirements;
  if (requirements && !all.some((recommendation) => meetsRequirements(recommendation, requirements))) return undefined;

  const watched = all.filter(({ container }) => observed?.includes(container.name) ?? true);
  const gaps = watched.flatMap(gapsOf);
  const worst = gaps.find(({ isOutOfBounds }) => isOutOfBounds) ?? gaps.find((gap) => gap.request !== gap.target);
  if (!worst) return undefined;
  const difference = sumOf(SIZED_RESOURCES, (resource) => relativeDifference(gaps, resource));
  const grows = gaps.some(({ request = 0, target }) => target > request);
  const dueAt = (dueAtMs: number) => ({
    dueAtMs,
    rank: [grows ? 0 : 1, -difference],
    why: describeGap(world, pod, worst),
  });

  if (watched.some((recommendation) => ranOutOfMemoryQuickly(pod, recommendation)))
    return difference > 0 ? dueAt(0) : undefined;
  if (worst.isOutOfBounds) return dueAt(0);
  const { startTime } = pod.status;
  if (startTime === undefined || difference < flags.updateThreshold) return undefined;
  return dueAt(world.wiring.calendar.instantOf(startTime) + flags.inBoundsLifetime);
}
