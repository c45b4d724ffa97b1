// One scheduling attempt in full, as plain data. The cycle itself keeps none of this.
import { type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { ScheduleResult } from "../framework/cycle.ts";
import type { CycleState } from "../framework/cycle-state.ts";
import type { Obstacle } from "../framework/filter.ts";
import { NO_VICTIMS } from "../plugins/default-preemption/victims.ts";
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
  /** Where evicting pods could have helped, but none has a lower priority. */
  nodesWithoutVictims: number | undefined;
}

export function rejectionsOf(state: CycleState): Map<string, Obstacle[]> {
  const { cache } = state.context;
  const all = Array.from(cache.order, (slot) => [cache.nameOf(slot), state.obstacles(slot)] as const);
  return new Map(all.filter(([, obstacles]) => obstacles.length > 0));
}

export function describeAttempt(state: CycleState, { slot, feasible, nodeScores, failure }: ScheduleResult): Attempt {
  const { cache, pod } = state.context;
  const names = Array.from(feasible, (found) => cache.nameOf(found));
  const scoresAt = (at: number) =>
    Object.fromEntries([...nodeScores!].map(([plugin, scores]) => [plugin, scores[at]!]));
  const candidate = failure?.nomination ?? undefined;
  return {
    pod,
    feasible: names,
    scores: new Map(nodeScores?.size ? names.map((name, at) => [name, scoresAt(at)]) : []),
    rejected: rejectionsOf(state),
    spread: spreadReports(state),
    node: slot === undefined ? undefined : cache.nameOf(slot),
    message: failure?.message,
    nodesWithoutVictims: failure?.postFilterTally?.get(NO_VICTIMS),
    preemption: candidate && {
      node: cache.nameOf(candidate.slot),
      victims: candidate.victims.map((victim) => refOf(victim.pod)),
      budgetViolations: candidate.pdbViolations,
    },
  };
}
