// An attempt that found no node, and Kubernetes' text for it.
import type { EventDetails } from "../../api/events.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { World } from "../../engine/world.ts";
import type { CycleState } from "./cycle-state.ts";
import { diagnose } from "./diagnosis.ts";
import type { Doubt } from "./filter.ts";
import type { Diagnosis, Nomination, PostFilterResult, Profile } from "./plugin.ts";
import type { RejectionCounts } from "./rejection-counts.ts";
import { describeTally, pluginsIn, reasonsOf } from "./rejection-counts.ts";

export interface FitError {
  message: string;
  detail: NonNullable<EventDetails["FailedScheduling"]>;
  /** The plugins that rejected a node. */
  unschedulablePlugins: string[];
  /** Those that rejected one only once the pods of lower priority were taken away. */
  pluginsAfterPreemption: string[];
  mayFitIfPodsLeave: boolean;
  postFilterTally?: RejectionCounts;
  /** What the PostFilter plugins change. */
  writes?: KubeObject[];
  doubts?: Doubt[];
  /** `null` takes back an earlier one. */
  nomination?: Nomination | null;
}

const NO_NODES = "no nodes available to schedule pods";

function runPostFilters(world: World, { postFilters }: Profile, diagnosis: Diagnosis): PostFilterResult[] {
  const results: PostFilterResult[] = [];
  for (const plugin of postFilters) {
    const result = plugin.postFilter!(diagnosis, world);
    if (result.nomination) return [...results.map(({ write }) => ({ write })), result];
    results.push(result);
    if (result.isError) break;
  }
  return results;
}

export function failureOf(world: World, state: CycleState): FitError {
  const nodeCount = state.context.cache.order.length;
  if (nodeCount === 0)
    return {
      message: NO_NODES,
      detail: { summary: NO_NODES, reasons: [] },
      unschedulablePlugins: [],
      pluginsAfterPreemption: [],
      mayFitIfPodsLeave: false,
    };
  const diagnosis = diagnose(state);
  const { tally, potentialCount } = diagnosis;
  const results = runPostFilters(world, state.profile, diagnosis);
  const postscript = results.flatMap(({ message }) => message ?? []).join(", ");
  const unschedulablePlugins = pluginsIn(tally);
  const summary = describeTally(tally, nodeCount, state.preFilterRejection);
  const postFilterTally = results.find((result) => result.tally)?.tally;
  const isFilter = (name: string) => state.plugins.some((plugin) => plugin.name === name);
  return {
    message: `${summary} ${postscript}`.trimEnd(),
    detail: { summary, reasons: reasonsOf(tally) },
    unschedulablePlugins,
    pluginsAfterPreemption: pluginsIn(postFilterTally ?? new Map()).filter(
      (name) => isFilter(name) && !unschedulablePlugins.includes(name),
    ),
    postFilterTally,
    writes: results.flatMap(({ write }) => write ?? []),
    doubts: state.doubts,
    mayFitIfPodsLeave: potentialCount > 0,
    nomination: results.findLast(({ nomination }) => nomination !== undefined)?.nomination,
  };
}
