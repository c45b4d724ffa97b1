// The figures of a run, and the span that they cover. Times are seconds.

import { costOfAnHour, costSoFar, roundedCost } from "../../autoscaling/cost.ts";
import type { World } from "../../engine/world.ts";
import type { Scenario } from "../../scenario/scenario.ts";
import { formatDuration, HOUR_MS, SECOND_MS } from "../../support/duration.ts";
import { harmSoFar, shortageNow } from "./harm.ts";

export interface Totals {
  cost: number;
  nodeHours: number;
  cpuHours: number;
  memoryGibHours: number;
  evictions: number;
  downtime: number;
  missingReplicaTime: number;
}

export interface Figures {
  totals: Totals;
  /** What `totals` covers. Cost and hours count from time 0, and the rest from `from`. */
  span: {
    from: number;
    until: number;
    /** What each further hour adds. Absent if the run was cut off while the cluster still changed. */
    perHour?: Totals;
  };
}

const HOUR = HOUR_MS / SECOND_MS;

export const figuresFromMsOf = ({ figuresFromMs, windowOpensAtMs }: Scenario): number =>
  figuresFromMs ?? windowOpensAtMs;

function totalsOfAnHour(world: World): Totals {
  const { workloadsDown, missingReplicas } = shortageNow(world);
  return {
    ...costOfAnHour(world),
    evictions: 0,
    downtime: workloadsDown * HOUR,
    missingReplicaTime: missingReplicas * HOUR,
  };
}

export function figuresOf(world: World, scenario: Scenario, isAtRest: boolean): Figures {
  const fromMs = figuresFromMsOf(scenario);
  const { evictions, downtimeMs, missingReplicaMs } = harmSoFar(world, fromMs);
  return {
    totals: {
      ...costSoFar(world),
      evictions,
      downtime: downtimeMs / SECOND_MS,
      missingReplicaTime: missingReplicaMs / SECOND_MS,
    },
    span: {
      from: fromMs / SECOND_MS,
      until: world.nowMs / SECOND_MS,
      ...(isAtRest && { perHour: totalsOfAnHour(world) }),
    },
  };
}

function extendedTo<Run extends Figures>(until: number, run: Run): Run {
  const { totals, span } = run;
  const { perHour } = span;
  if (!perHour || until === span.until) return run;
  const since = (from: number) => (key: keyof Totals) =>
    roundedCost(totals[key] + (perHour[key] * Math.max(0, until - from)) / HOUR);
  const [billed, harmed] = [since(span.until), since(Math.max(span.from, span.until))];
  return {
    ...run,
    totals: {
      cost: billed("cost"),
      nodeHours: billed("nodeHours"),
      cpuHours: billed("cpuHours"),
      memoryGibHours: billed("memoryGibHours"),
      evictions: totals.evictions,
      downtime: harmed("downtime"),
      missingReplicaTime: harmed("missingReplicaTime"),
    },
    span: { ...span, until },
  };
}

/** The variants of a scenario, each with its figures counted from the earliest of their windows. */
export function countedFromOneTime(variants: readonly Scenario[]): Scenario[] {
  const figuresFromMs = Math.min(...variants.map(({ windowOpensAtMs }) => windowOpensAtMs));
  return variants.map((variant) => ({ ...variant, figuresFromMs }));
}

/** Nothing changes in a cluster at rest, so its figures can be carried on exactly to the end of the longest run. */
export function countedUntilOneTime<Run extends Figures>(runs: readonly Run[]): Run[] {
  const until = runs.reduce((latest, { span }) => Math.max(latest, span.until), 0);
  return runs.map((run) => extendedTo(until, run));
}

export type Figure = [heading: string, key: keyof Totals, format: (amount: number) => string];

const formatSeconds = (seconds: number) => formatDuration(Math.round(seconds * SECOND_MS));

/** Those that reports show: money if anything has a price, and else machine time. */
export const figuresFor = (all: readonly Totals[]): Figure[] => [
  ["downtime", "downtime", formatSeconds],
  ["shortfall", "missingReplicaTime", formatSeconds],
  ["evictions", "evictions", String],
  all.some(({ cost }) => cost > 0)
    ? ["cost", "cost", (amount) => amount.toFixed(amount < 1 ? 3 : 2)]
    : ["node-hours", "nodeHours", (amount) => amount.toFixed(2)],
];
