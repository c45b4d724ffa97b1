// How many pods each ReplicaSet of a Rollout should have at a step, by the rules of argoproj/argo-rollouts at 9f8d111.

import { scaledValue } from "../../api/int-or-percent.ts";
import type { Rollout, RolloutStep } from "../../api/shapes/rollout.ts";
import type { ReplicaSet } from "../../api/shapes/workloads.ts";
import { sumOf } from "../../support/collections.ts";
import { availableIn, sizeOf, totalSize } from "../deployment/replica-sets.ts";
import type { Sets } from "./replica-sets.ts";

export interface Sizes {
  current: number;
  stable: number;
}

/** A blue-green update is a canary that shows a preview, waits, and then takes all the traffic. */
export function stepsOf({ spec: { strategy, replicas } }: Rollout): RolloutStep[] {
  if (!strategy.blueGreen) return strategy.canary?.steps ?? [];
  const { previewReplicaCount = replicas, autoPromotionEnabled = true, autoPromotionSeconds = 0 } = strategy.blueGreen;
  const pause = autoPromotionEnabled ? { duration: autoPromotionSeconds } : {};
  return [{ setCanaryScale: { replicas: previewReplicaCount } }, { pause }];
}

/** Traffic follows the number of pods, so the two sets share the replicas. */
export const sharesReplicas = ({ spec: { strategy } }: Rollout): boolean =>
  !strategy.blueGreen && !strategy.canary?.trafficRouting;

export function boundsOf({ spec: { strategy, replicas } }: Rollout) {
  const surge = scaledValue(strategy.canary?.maxSurge ?? "25%", replicas, "up");
  const given = strategy.blueGreen ? (strategy.blueGreen.maxUnavailable ?? 0) : strategy.canary?.maxUnavailable;
  const unavailable = scaledValue(given ?? "25%", replicas, "down") || (surge === 0 ? 1 : 0);
  return { surge, fewestAvailable: Math.max(0, replicas - unavailable) };
}

/** The split that comes closest to the weight, with one more pod if that helps and surge allows it. */
function split(replicas: number, weight: number, surge: number): Sizes {
  const share = (replicas * weight) / 100;
  const [floor, ceiling] = [Math.floor(share), Math.ceil(share)];
  const mayBeZero = weight === 0 || weight === 100 || (replicas === 1 && surge === 0);
  const mayRoundDown = (total: number) => (total * weight) % 100 !== 50 && (floor > 0 || mayBeZero);
  const options = [
    { current: ceiling, total: replicas, isAllowed: ceiling < replicas || mayBeZero },
    { current: floor, total: replicas, isAllowed: mayRoundDown(replicas) },
    { current: ceiling, total: replicas + 1, isAllowed: surge > 0 },
    { current: floor, total: replicas + 1, isAllowed: surge > 0 && mayRoundDown(replicas + 1) },
  ].filter(({ isAllowed }) => isAllowed && replicas > 0);
  const miss = ({ current, total }: (typeof options)[number]) => Math.abs((current * 100) / total - weight);
  const [{ current, total } = { current: 0, total: replicas }] = options.sort((a, b) => miss(a) - miss(b));
  return { current, stable: total - current };
}

/** Where the step leads. Past the last one, the current set takes everything. */
export function targetAt(rollout: Rollout, stepIndex: number): Sizes {
  const { replicas, strategy } = rollout.spec;
  if (rollout.status?.abort) return { current: 0, stable: replicas };
  const steps = stepsOf(rollout);
  const reached = steps.slice(0, stepIndex + 1);
  const whole = strategy.canary?.trafficRouting?.maxTrafficWeight ?? 100;
  const isPastSteps = stepIndex >= steps.length;
  const weight = isPastSteps ? whole : (reached.findLast((step) => step.setWeight !== undefined)?.setWeight ?? 0);
  if (sharesReplicas(rollout)) return split(replicas, weight, boundsOf(rollout).surge);

  const scale = isPastSteps ? undefined : reached.findLast((step) => step.setCanaryScale)?.setCanaryScale;
  const pinned = scale?.matchTrafficWeight ? undefined : scale;
  const podsFor = (share: number) =>
    share * replicas && Math.max(Math.ceil((replicas * share) / whole), strategy.canary?.minPodsPerReplicaSet ?? 1);
  return {
    current: pinned?.replicas ?? (isPastSteps ? replicas : podsFor(pinned?.weight ?? weight)),
    stable: strategy.canary?.dynamicStableScale ? podsFor(whole - weight) : replicas,
  };
}

const servingIn = (set: ReplicaSet) => Math.min(sizeOf(set), availableIn(set));

/** The next move towards the target. */
export function nextSizes(rollout: Rollout, { current, stable, others, all }: Sets, target: Sizes): Sizes {
  const now = { current: sizeOf(current!), stable: stable ? sizeOf(stable) : 0 };
  if (!sharesReplicas(rollout)) {
    // Traffic moves once the new pods are there, and the stable ones go only after that.
    const hasMoved = availableIn(current!) >= target.current || !rollout.spec.strategy.canary?.dynamicStableScale;
    return { current: target.current, stable: hasMoved ? target.stable : Math.max(now.stable, target.stable) };
  }
  const { surge, fewestAvailable } = boundsOf(rollout);
  const next = { ...now };
  let room = Math.max(0, rollout.spec.replicas + surge - totalSize(all));
  for (const role of ["stable", "current"] as const) {
    const added = Math.min(room, Math.max(0, target[role] - now[role]));
    next[role] += added;
    room -= added;
  }
  if (!stable) return { ...next, current: Math.min(next.current, target.current) };
  if (totalSize(others) > 0) return next;
  const [shrinking, growing] =
    target.current < now.current ? (["current", stable] as const) : (["stable", current!] as const);
  const spare = Math.max(0, now[shrinking] + servingIn(growing) - fewestAvailable);
  if (now[shrinking] > target[shrinking]) next[shrinking] = Math.max(target[shrinking], now[shrinking] - spare);
  return next;
}

/** Of sets that are neither current nor stable. Pods that are not available go first, and cost nothing. */
export function shrunkOthers(rollout: Rollout, { others, all }: Sets): [ReplicaSet, number][] {
  let spare = Math.max(0, sumOf(all, servingIn) - boundsOf(rollout).fewestAvailable);
  return others.toReversed().map((set) => {
    const stopped = Math.min(spare, servingIn(set));
    spare -= stopped;
    return [set, servingIn(set) - stopped];
  });
}
