// Looking for the nodes that a pod fits. On a large cluster the search stops at a sample, and the next goes on from there.
import { nominatedNodeOf } from "./cluster/cluster-index.ts";
import { type Fitting, NOT_NAMED } from "./fitting.ts";
import type { Rejection } from "./plugin.ts";
import type { Profile } from "./profile.ts";
import { scratch } from "./scratch.ts";
import type { Verdicts } from "./verdicts.ts";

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
export function slotsInPlay({ subject: { cluster }, onlyNodes, veto }: Fitting): Int32Array {
  if (veto) return new Int32Array(0);
  return onlyNodes ? Int32Array.from([...onlyNodes].flatMap((name) => cluster.slotOf(name) ?? [])) : cluster.order;
}

export function search(fitting: Fitting, start: number): Search {
  const { cluster, pod } = fitting.subject;
  const nominated = nominatedNodeOf(pod);
  const promised = nominated === undefined || fitting.veto ? undefined : cluster.slotOf(nominated);
  if (promised !== undefined && fitting.fits(promised)) return { feasible: Int32Array.of(promised), visited: 0 };

  const slots = slotsInPlay(fitting);
  const wanted = sampleSize(fitting.profile, slots.length);
  const feasible = feasibleBuffer(wanted);
  let found = 0;
  let visited = 0;
  while (visited < slots.length && found < wanted) {
    // Never more nodes than are still wanted, so that the search ends exactly at the last one that it needs.
    const position = (start + visited) % slots.length;
    const count = Math.min(wanted - found, slots.length - visited, slots.length - position);
    feasible.set(slots.subarray(position, position + count), found);
    found = fitting.sift(feasible, found, found + count);
    visited += count;
  }
  return { feasible: feasible.subarray(0, found), visited };
}

/** How many nodes gave each rejection. */
export type Tally = Map<Rejection, number>;

export function addTo(tally: Tally, rejection: Rejection, count = 1): void {
  if (count > 0) tally.set(rejection, (tally.get(rejection) ?? 0) + count);
}

/** For a pod that fits nowhere: why, and the nodes where preemption may help. */
export function diagnose(verdicts: Verdicts): { tally: Tally; hopeful: number[] } {
  const { fitting } = verdicts;
  const slots = slotsInPlay(fitting);
  const tally: Tally = new Map();
  const hopeful: number[] = [];
  // Neighbours mostly give the same rejection, so each run of them is added at once.
  for (let first = 0, next = 0; first < slots.length; first = next) {
    const rejection = verdicts.rejectionOn(slots[next++]!);
    while (next < slots.length && verdicts.rejectionOn(slots[next]!) === rejection) next++;
    addTo(tally, rejection, next - first);
    for (let at = first; at < next && rejection.preemptionMayHelp; at++) hopeful.push(slots[at]!);
  }
  addTo(tally, fitting.veto ?? NOT_NAMED, fitting.subject.cluster.order.length - slots.length);
  return { tally, hopeful };
}
