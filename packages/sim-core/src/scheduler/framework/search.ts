// Looking for the nodes that a pod fits. On a large cluster the search stops at a sample, and the next goes on from there.

import { nominatedNodeOf } from "../cache/assignment.ts";
import type { CycleState } from "./cycle-state.ts";
import type { Profile } from "./plugin.ts";
import { scratch } from "./scratch.ts";

const SMALLEST_SAMPLE = 100;

export function sampleSize({ percentageOfNodesToScore, scorers }: Profile, nodeCount: number): number {
  if (scorers.length === 0) return 1;
  const percentage = percentageOfNodesToScore || Math.max(5, 50 - Math.floor(nodeCount / 125));
  return Math.min(nodeCount, Math.max(SMALLEST_SAMPLE, Math.floor((nodeCount * percentage) / 100)));
}

export interface Search {
  /** Good until the next search. */
  feasible: Int32Array;
  visited: number;
}

const feasibleBuffer = scratch();

/** The nodes that are worth a look at all. */
export function slotsToFilter({ context: { cache }, onlyNodes, preFilterRejection }: CycleState): Int32Array {
  if (preFilterRejection) return new Int32Array(0);
  return onlyNodes ? Int32Array.from([...onlyNodes].flatMap((name) => cache.slotOf(name) ?? [])) : cache.order;
}

export function search(state: CycleState, start: number): Search {
  const { cache, pod } = state.context;
  const nominated = nominatedNodeOf(pod);
  const nominatedNode = nominated === undefined || state.preFilterRejection ? undefined : cache.slotOf(nominated);
  if (nominatedNode !== undefined && state.fits(nominatedNode))
    return { feasible: Int32Array.of(nominatedNode), visited: 0 };

  const slots = slotsToFilter(state);
  const wanted = sampleSize(state.profile, slots.length);
  const feasible = feasibleBuffer(wanted);
  let found = 0;
  let visited = 0;
  while (visited < slots.length && found < wanted) {
    // Never more nodes than are still wanted, so that the search ends exactly at the last one that it needs.
    const position = (start + visited) % slots.length;
    const count = Math.min(wanted - found, slots.length - visited, slots.length - position);
    feasible.set(slots.subarray(position, position + count), found);
    found = state.filterBatch(feasible, found, found + count);
    visited += count;
  }
  return { feasible: feasible.subarray(0, found), visited };
}
