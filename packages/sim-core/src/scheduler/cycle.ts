// One scheduling cycle's decision: filter, score and pick, or else find out why not and whom to preempt.
import { Table } from "../engine/table.ts";
import type { World } from "../engine/world.ts";
import type { Ref } from "../objects/ref.ts";
import { type Failure, failureOf } from "./failure.ts";
import type { Fitting } from "./fitting.ts";
import { bestOf, type ScoreSheet } from "./scoring.ts";
import { sampleSize, search } from "./search.ts";

export interface Decision {
  /** Either a slot or a failure. */
  slot?: number;
  failure?: Failure;
  /** Good until the next decision. */
  feasible: Int32Array;
  sheet?: ScoreSheet;
}

/** Where the next search starts. It has a row only while searches stop at a sample. */
const searchStart = new Table<number>("scheduler-search-start");

export function samplesNodes({ profile, subject: { cluster } }: Fitting): boolean {
  return sampleSize(profile, cluster.order.length) < cluster.order.length;
}

export const SAMPLING_KEY = "scheduler-search-start";

export function decide(world: World, ref: Ref, fitting: Fitting, sheet?: ScoreSheet): Decision {
  const { cluster } = fitting.subject;
  const isSampling = samplesNodes(fitting);
  const start = isSampling ? (searchStart.get(world, "") ?? 0) : 0;
  const { feasible, visited } = search(fitting, start);
  if (isSampling) searchStart.set(world, "", (start + visited) % cluster.order.length);
  if (feasible.length === 0) return { feasible, failure: failureOf(world, fitting) };
  if (feasible.length === 1) return { feasible, slot: feasible[0]! };
  const slot = world.choose("node", ref, bestOf(fitting, feasible, sheet), (best) => cluster.nameOf(best));
  return { feasible, slot, sheet };
}
