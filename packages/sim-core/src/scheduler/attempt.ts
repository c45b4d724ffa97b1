// One scheduling attempt in full, as plain data. The cycle itself keeps none of this.
import { type Ref, refOf } from "../api/ref.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Decision } from "./cycle.ts";
import type { Fitting } from "./fitting.ts";
import type { Obstacle } from "./plugin.ts";
import { type SpreadReport, spreadReports } from "./spread-report.ts";

export interface Attempt {
  pod: Pod;
  /** The nodes that the search found. A large cluster is only sampled, and a nominated node that fits ends the search. */
  feasible: string[];
  /** Weighted, by node and plugin. Empty with one feasible node, which is taken unscored. */
  scores: Map<string, Record<string, number>>;
  /** Every rule that each node fails. */
  rejected: Map<string, Obstacle[]>;
  spread: SpreadReport[];
  node: string | undefined;
  /** The text of the `FailedScheduling` event. */
  message: string | undefined;
  preemption: { node: string; victims: Ref[]; budgetViolations: number } | undefined;
}

export function rejectionsOf(fitting: Fitting): Map<string, Obstacle[]> {
  const { cluster } = fitting.subject;
  const all = Array.from(cluster.order, (slot) => [cluster.nameOf(slot), fitting.obstacles(slot)] as const);
  return new Map(all.filter(([, obstacles]) => obstacles.length > 0));
}

export function describeAttempt(fitting: Fitting, { slot, feasible, sheet, failure }: Decision): Attempt {
  const { cluster, pod } = fitting.subject;
  const names = Array.from(feasible, (found) => cluster.nameOf(found));
  const scoresAt = (at: number) => Object.fromEntries([...sheet!].map(([plugin, scores]) => [plugin, scores[at]!]));
  const candidate = failure?.preemption?.outcome === "found" ? failure.preemption.candidate : undefined;
  return {
    pod,
    feasible: names,
    scores: new Map(sheet?.size ? names.map((name, at) => [name, scoresAt(at)]) : []),
    rejected: rejectionsOf(fitting),
    spread: spreadReports(fitting),
    node: slot === undefined ? undefined : cluster.nameOf(slot),
    message: failure?.message,
    preemption: candidate && {
      node: cluster.nameOf(candidate.slot),
      victims: candidate.victims.map((victim) => refOf(victim.pod)),
      budgetViolations: candidate.violations,
    },
  };
}
