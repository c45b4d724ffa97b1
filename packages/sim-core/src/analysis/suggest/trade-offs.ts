// What a change gives up, measured against the scenario as it stands.

import type { Ref } from "../../api/ref.ts";
import { traitsOf } from "../../api/workload.ts";
import type { Harm } from "../../simulation/result/harm.ts";
import { type RunResult, secondsOf } from "../../simulation/result/result.ts";
import { groupBy } from "../../support/collections.ts";
import { formatDuration, SECOND_MS } from "../../support/duration.ts";
import { compareText } from "../../support/json.ts";
import { counted, listed } from "../../support/phrases.ts";
import { type SuggestRun, worstOf } from "./outcome.ts";

/** How much worse a workload fares with a change than without it. Times are seconds. */
export interface AddedHarm {
  workload: Ref;
  /** The incident is not about this workload. */
  other: boolean;
  evictions: number;
  downtime: number;
  missingReplicaTime: number;
}

/** Runs of the same span, with a change and without it. */
export interface Comparison {
  changed: readonly SuggestRun[];
  unchanged: readonly SuggestRun[];
}

const MOST_WORKLOADS_NAMED = 5;

function worstByWorkload(harms: readonly (readonly [Ref, Harm])[]): Map<Ref, Harm> {
  const groups = [...groupBy(harms, ([workload]) => workload)];
  return new Map(groups.map(([workload, rows]) => [workload, worstOf(rows.map(([, harm]) => harm))]));
}

function excessIn({ changed, unchanged }: Comparison): [Ref, Harm][] {
  const worstIn = (outcomes: readonly SuggestRun[]) => worstByWorkload(outcomes.flatMap(({ harm }) => [...harm]));
  const before = worstIn(unchanged);
  return [...worstIn(changed)].map(([workload, harm]) => {
    const excess = (key: keyof Harm) => Math.max(0, harm[key] - (before.get(workload)?.[key] ?? 0));
    return [
      workload,
      {
        evictions: excess("evictions"),
        downtimeMs: excess("downtimeMs"),
        missingReplicaMs: excess("missingReplicaMs"),
      },
    ];
  });
}

/** A DaemonSet lacks a replica while its pod starts on an added node, which is no loss. */
const isHarmed = (workload: Ref, { evictions, downtimeMs, missingReplicaMs }: Harm): boolean =>
  evictions > 0 || downtimeMs > 0 || (missingReplicaMs > 0 && !traitsOf(workload)?.runsOnEachNode);

/** By workload, so that what one gains never hides what another loses. Other workloads come first. */
export const addedHarm = (comparisons: readonly Comparison[], concerned: ReadonlySet<Ref>): AddedHarm[] =>
  [...worstByWorkload(comparisons.flatMap(excessIn))]
    .filter(([workload, harm]) => isHarmed(workload, harm))
    .map(([workload, { evictions, downtimeMs, missingReplicaMs }]) => ({
      workload,
      other: !concerned.has(workload),
      evictions,
      downtime: secondsOf(downtimeMs),
      missingReplicaTime: secondsOf(missingReplicaMs),
    }))
    .sort((a, b) => +b.other - +a.other || b.downtime - a.downtime || compareText(a.workload, b.workload));

function describeOne({ workload, evictions, downtime, missingReplicaTime }: AddedHarm): string {
  const more = (seconds: number) => `${formatDuration(Math.round(seconds * SECOND_MS))} more`;
  const losses = [
    evictions > 0 ? counted(evictions, "more eviction") : [],
    downtime > 0 ? `${more(downtime)} downtime` : [],
    missingReplicaTime > downtime ? `${more(missingReplicaTime)} of missing replicas` : [],
  ];
  return `${workload} has ${listed(losses.flat())}.`;
}

export function describeHarm(harm: readonly AddedHarm[]): string[] {
  const unnamed = harm.length - MOST_WORKLOADS_NAMED;
  const rest = unnamed > 0 ? [`It also harms ${counted(unnamed, "more workload")}.`] : [];
  return [...harm.slice(0, MOST_WORKLOADS_NAMED).map(describeOne), ...rest];
}

export function describeCost(changed: RunResult["totals"], unchanged: RunResult["totals"], spanMs: number): string[] {
  const added = (key: "cost" | "nodeHours") => Number((changed[key] - unchanged[key]).toFixed(3));
  const span = formatDuration(spanMs);
  if (added("cost") > 0) return [`It costs ${added("cost")} more in ${span}.`];
  return added("nodeHours") > 0 ? [`It takes ${counted(added("nodeHours"), "more node-hour")} in ${span}.`] : [];
}
