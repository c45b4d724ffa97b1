// From the count that the metrics ask for to the count that is set: stabilisation windows, then rate limits.

import type { ScalingBehavior, ScalingPolicy, ScalingRules } from "../../api/shapes/autoscalers.ts";
import { sumOf } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";

export interface History {
  /** The last time at which each count was recommended. */
  recommended: { replicas: number; lastAtMs: number }[];
  rescales: { by: number; madeAtMs: number }[];
}

interface Direction {
  windowMs: number;
  select: NonNullable<ScalingRules["selectPolicy"]>;
  policies: readonly ScalingPolicy[];
}

/** Without `up`, the rules of an autoscaler that has no `behavior`. */
export interface Rules {
  up?: Direction;
  down: Direction;
}

const DOUBLE_OR_EMPTY: ScalingPolicy = { type: "Percent", value: 100, periodSeconds: 15 };
const FOUR_PODS: ScalingPolicy = { type: "Pods", value: 4, periodSeconds: 15 };

function directionOf(given: ScalingRules = {}, windowMs: number, policies: ScalingPolicy[]): Direction {
  const { stabilizationWindowSeconds: seconds, selectPolicy = "Max" } = given;
  return {
    windowMs: seconds === undefined ? windowMs : seconds * SECOND_MS,
    select: selectPolicy,
    policies: given.policies?.length ? given.policies : policies,
  };
}

export const rulesOf = (behavior: ScalingBehavior | undefined, downWindowMs: number): Rules => ({
  up: behavior && directionOf(behavior.scaleUp, 0, [FOUR_PODS, DOUBLE_OR_EMPTY]),
  down: directionOf(behavior?.scaleDown, downWindowMs, [DOUBLE_OR_EMPTY]),
});

const directionsOf = ({ up, down }: Rules) => (up ? [up, down] : [down]);
const windowsMs = (rules: Rules) => directionsOf(rules).map(({ windowMs }) => windowMs);
const periodsMs = (rules: Rules) =>
  directionsOf(rules).flatMap(({ policies }) => policies.map(({ periodSeconds }) => periodSeconds * SECOND_MS));

/** Without what no rule looks back to any more. */
export const stillRelevant = ({ recommended, rescales }: History, rules: Rules, nowMs: number): History => ({
  recommended: recommended.filter(({ lastAtMs }) => lastAtMs + Math.max(...windowsMs(rules)) > nowMs),
  rescales: rescales.filter(({ madeAtMs }) => madeAtMs + Math.max(...periodsMs(rules)) > nowMs),
});

/** When something next drops out of a window or a period. */
export function nextExpiryMs({ recommended, rescales }: History, rules: Rules, nowMs: number): number | undefined {
  const expiries = [
    ...recommended.flatMap(({ lastAtMs }) => windowsMs(rules).map((spanMs) => lastAtMs + spanMs)),
    ...rescales.flatMap(({ madeAtMs }) => periodsMs(rules).map((spanMs) => madeAtMs + spanMs)),
  ].filter((atMs) => atMs > nowMs);
  return expiries.length > 0 ? Math.min(...expiries) : undefined;
}

/** The farthest count that the policies allow now; `sign` is 1 for up and -1 for down. */
function reach({ select, policies }: Direction, sign: number, current: number, history: History, nowMs: number) {
  if (select === "Disabled") return current;
  const steps = policies.map(({ type, value, periodSeconds }) => {
    const recent = history.rescales.filter(({ madeAtMs }) => madeAtMs + periodSeconds * SECOND_MS > nowMs);
    const atStart = current - sumOf(recent, ({ by }) => by);
    const round = sign > 0 ? Math.ceil : Math.trunc;
    const limit = type === "Pods" ? atStart + sign * value : round(atStart * (1 + (sign * value) / 100));
    return sign * (limit - current);
  });
  return current + sign * Math.max(0, select === "Max" ? Math.max(...steps) : Math.min(...steps));
}

export function rateLimited(
  wanted: number,
  current: number,
  { up, down }: Rules,
  history: History,
  nowMs: number,
): number {
  const within = ({ windowMs }: Direction) => [
    wanted,
    ...history.recommended.filter(({ lastAtMs }) => lastAtMs + windowMs > nowMs).map(({ replicas }) => replicas),
  ];
  const highest = Math.max(...within(down));
  if (!up) return Math.min(highest, Math.max(2 * current, 4));
  const stable = Math.min(Math.max(current, Math.min(...within(up))), highest);
  return stable > current
    ? Math.min(stable, reach(up, 1, current, history, nowMs))
    : Math.max(stable, reach(down, -1, current, history, nowMs));
}
