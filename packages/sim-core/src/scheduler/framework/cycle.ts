// One scheduling cycle's decision: filter, score and pick, or else find out why not and whom to preempt.

import type { Ref } from "../../api/ref.ts";
import { type Footprint, tableKey } from "../../engine/state/footprint.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { nominatedNodeOf } from "../cache/assignment.ts";
import { podSignature } from "../cache/pod-signature.ts";
import type { CycleState } from "./cycle-state.ts";
import { type FitError, failureOf } from "./failure.ts";
import { bestOf, type NodeScores } from "./scoring.ts";
import { sampleSize, search } from "./search.ts";

export interface ScheduleResult {
  /** Either a slot or a failure. */
  slot?: number;
  failure?: FitError;
  /** Good until the next decision. */
  feasible: Int32Array;
  nodeScores?: NodeScores;
}

/** Where the next search starts. It has a row only while searches stop at a sample. */
const searchStart = new Table<number>("scheduler-search-start");

const SAMPLING_KEY = tableKey(searchStart.name);

const samplesNodes = ({ profile, context: { cache } }: CycleState) =>
  sampleSize(profile, cache.order.length) < cache.order.length;

/** By `Cluster.version`, then signature: while nothing changes, a replica fails as the one before it did. */
const cachedFailures = new WeakMap<object, Map<string, FitError>>();

const NO_SLOTS = new Int32Array(0);

const sharesFailures = (state: CycleState) => state.isSameForReplicas && !nominatedNodeOf(state.context.pod);

function fail(world: World, state: CycleState): ScheduleResult {
  const { pod, cache } = state.context;
  const failure = failureOf(world, state);
  if (!failure.nomination && sharesFailures(state)) {
    const failures = cachedFailures.get(cache.version) ?? new Map<string, FitError>();
    cachedFailures.set(cache.version, failures.set(podSignature(pod), failure));
  }
  return { feasible: NO_SLOTS, failure };
}

export function decide(
  world: World,
  ref: Ref,
  state: CycleState,
  footprint?: Footprint,
  nodeScores?: NodeScores,
): ScheduleResult {
  const { cache, pod } = state.context;
  const cached = cachedFailures.get(cache.version)?.get(podSignature(pod));
  if (cached && sharesFailures(state)) return { feasible: NO_SLOTS, failure: cached };

  const isSampling = samplesNodes(state);
  const start = isSampling ? (searchStart.get(world, "") ?? 0) : 0;
  const { feasible, visited } = search(state, start);
  if (feasible.length === 0) return fail(world, state);
  if (isSampling) {
    footprint?.overwrite(SAMPLING_KEY);
    searchStart.set(world, "", (start + visited) % cache.order.length);
  }
  if (feasible.length === 1) return { feasible, slot: feasible[0]! };
  const best = bestOf(state, feasible, nodeScores);
  const label = (option: number) => cache.nameOf(best[option]!);
  const option = best.length > 1 ? world.chooser.choose({ kind: "node", subject: ref, count: best.length, label }) : 0;
  return { feasible, slot: best[option]!, nodeScores };
}
