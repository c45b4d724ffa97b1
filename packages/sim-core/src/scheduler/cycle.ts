// One scheduling cycle's decision: filter, score and pick, or else find out why not and whom to preempt.

import type { Ref } from "../api/ref.ts";
import { type Footprint, tableKey } from "../engine/state/footprint.ts";
import { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { nominatedNodeOf } from "./cluster/cluster-index.ts";
import { type Failure, failureOf } from "./failure.ts";
import type { Fitting } from "./fitting.ts";
import { likenessOf } from "./likeness.ts";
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

const SAMPLING_KEY = tableKey(searchStart.name);

const samplesNodes = ({ profile, subject: { cluster } }: Fitting) =>
  sampleSize(profile, cluster.order.length) < cluster.order.length;

/** By `Cluster.version`, then likeness: while nothing changes, a replica fails as the one before it did. */
const standingFailures = new WeakMap<object, Map<string, Failure>>();

const NO_SLOTS = new Int32Array(0);

const sharesFailures = (fitting: Fitting) => fitting.holdsForReplicas && !nominatedNodeOf(fitting.subject.pod);

function fail(world: World, fitting: Fitting): Decision {
  const { pod, cluster } = fitting.subject;
  const failure = failureOf(world, fitting);
  if (failure.preemption?.outcome !== "found" && sharesFailures(fitting)) {
    const failures = standingFailures.get(cluster.version) ?? new Map<string, Failure>();
    standingFailures.set(cluster.version, failures.set(likenessOf(pod), failure));
  }
  return { feasible: NO_SLOTS, failure };
}

export function decide(world: World, ref: Ref, fitting: Fitting, footprint?: Footprint, sheet?: ScoreSheet): Decision {
  const { cluster, pod } = fitting.subject;
  const standing = standingFailures.get(cluster.version)?.get(likenessOf(pod));
  if (standing && sharesFailures(fitting)) return { feasible: NO_SLOTS, failure: standing };

  const isSampling = samplesNodes(fitting);
  const start = isSampling ? (searchStart.get(world, "") ?? 0) : 0;
  const { feasible, visited } = search(fitting, start);
  if (feasible.length === 0) return fail(world, fitting);
  if (isSampling) {
    footprint?.overwrite(SAMPLING_KEY);
    searchStart.set(world, "", (start + visited) % cluster.order.length);
  }
  if (feasible.length === 1) return { feasible, slot: feasible[0]! };
  const best = bestOf(fitting, feasible, sheet);
  const label = (option: number) => cluster.nameOf(best[option]!);
  const option = best.length > 1 ? world.chooser.choose({ kind: "node", subject: ref, count: best.length, label }) : 0;
  return { feasible, slot: best[option]!, sheet };
}
