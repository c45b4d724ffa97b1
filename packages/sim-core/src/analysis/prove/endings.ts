// The distinct ways in which a scenario can end. Endings that differ only in the names of twins are one.

import type { Ref } from "../../api/ref.ts";
import type { EndingKind } from "../../simulation/ending/ending.ts";
import type { RunResult } from "../../simulation/result/result.ts";
import type { WorkloadSummary } from "../../simulation/result/workload-summary.ts";
import { compareText } from "../../support/json.ts";
import type { Symmetry } from "./symmetry.ts";

export interface DistinctEnding {
  ending: EndingKind;
  /** The expectations that a run which ends so violates. */
  violated: string[];
  workloads: Record<Ref, Omit<WorkloadSummary, "replaced">>;
  replay: string;
}

export function endingFrom({ ending, expectations, workloads }: RunResult, replay: string): DistinctEnding {
  const summaries = Object.entries(workloads).map(([ref, { replaced: _, ...summary }]) => [ref, summary] as const);
  const violated = expectations
    .filter(({ verdict, excused }) => verdict === "violated" && !excused)
    .map(({ name }) => name);
  return { ending, violated, workloads: Object.fromEntries(summaries), replay };
}

export function endingKey({ ending, violated, workloads }: DistinctEnding, { nodeClasses }: Symmetry): string {
  const layouts = Object.entries(workloads).map(([ref, { nodes, ...counts }]) => {
    const places = Object.entries(nodes).map(([node, pods]) => `${nodeClasses.get(node) ?? node} ${pods}`);
    return [ref, counts, places.sort(compareText)];
  });
  return JSON.stringify([ending, violated, layouts]);
}
