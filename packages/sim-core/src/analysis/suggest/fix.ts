// A change that works, as reports give it, and the order of such changes.

import type { RunResult } from "../../simulation/result/result.ts";
import { sumOf } from "../../support/collections.ts";
import type { JsonMap } from "../../support/json.ts";
import type { Edits } from "./change.ts";
import type { AddedHarm } from "./trade-offs.ts";

export interface Fix {
  title: string;
  /** All that it gives up, as sentences: by its nature, in `harm` and in cost. */
  tradeOff?: string;
  /** It drops a safeguard, such as a webhook or a node selector. */
  lastResort: boolean;
  /** The workloads that fare worse with it than without it. */
  harm: AddedHarm[];
  /** The keys of a variant that makes the change. */
  variant: Edits;
  /** In place from the start, it makes every expectation hold, and leaves nothing newly stuck. */
  prevents: boolean;
  /** That is so however chance falls; otherwise it is known for the seeds that were tried. */
  proved: boolean;
  /** Why it does not prevent the incident, or why that is not certain. */
  caveat?: string;
  /** Applied after the incident, it ends it. Null when there is nothing to recover from, or it cannot be told. */
  recovers: boolean | null;
  /** Timeline actions that recovery needs after the change. */
  followUp: JsonMap[];
  /** With the change in place from the start; the worst over the seeds. */
  totals?: RunResult["totals"];
}

/** Prevention first, with last resorts after the rest; then harm to other workloads; then money, or else machines; then the remaining disruption. */
function rankOf({ prevents, caveat, lastResort, harm, recovers, totals, tradeOff, followUp }: Fix): number[] {
  const { cost = 0, nodeHours = 0, downtime = 0, evictions = 0, missingReplicaTime = 0 } = totals ?? {};
  const others = harm.filter(({ other }) => other);
  return [
    Number(!prevents),
    Number(!!caveat),
    Number(lastResort),
    sumOf(others, (other) => other.downtime),
    sumOf(others, (other) => other.evictions),
    sumOf(others, (other) => other.missingReplicaTime),
    cost,
    nodeHours,
    downtime,
    evictions,
    missingReplicaTime,
    Number(!!tradeOff),
    Number(!recovers),
    followUp.length,
  ];
}

export function byRank(a: Fix, b: Fix): number {
  const [first, second] = [rankOf(a), rankOf(b)];
  return first.map((value, at) => value - second[at]!).find((difference) => difference !== 0) ?? 0;
}
