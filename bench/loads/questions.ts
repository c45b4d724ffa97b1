// What is asked of the realistic cluster: a drill, its capacity, and the fix for a drain that is blocked.
import { equal, ok } from "node:assert/strict";
import type { CapacityResult } from "@simsched/core/analysis/capacity/result";
import type { DrillResult } from "@simsched/core/analysis/drill/result";
import type { Suggestions } from "@simsched/core/analysis/suggest/suggest";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import { type Load, scenario } from "./load.ts";
import { realisticCluster } from "./realistic-cluster.ts";

const asked = (command: Load["command"], nodes: number, flags: string[], check: Load["check"], fields = {}): Load => ({
  name: `realistic-${nodes}-${command}`,
  command,
  input: scenario(`realistic-${nodes}`, { ...realisticCluster(nodes), ...fields }),
  flags,
  check,
});

export const realisticDrill = (nodes: number, flags: string[] = []): Load =>
  asked("drill", nodes, flags, ({ triedByKind, unsettled }: DrillResult) => {
    equal(triedByKind["drain node"], nodes);
    equal(triedByKind["fail zone"], 3);
    equal(unsettled.length, 0, "trials that never settled");
  });

export const realisticCapacity = (nodes: number, flags: string[]): Load =>
  asked("capacity", nodes, flags, ({ answer }: CapacityResult) => ok(answer !== null, "no count works"));

/** One more budget, which allows no eviction, covers a workload on the node that is drained. */
export function realisticSuggest(nodes: number): Load {
  const { nodes: machines, workloads, objects } = realisticCluster(nodes);
  const budgeted = new Set(
    (objects as KubeObject[]).flatMap(({ kind, metadata }) => (kind === "PodDisruptionBudget" ? metadata.name : [])),
  );
  const { name, namespace } = workloads.find(
    ({ kind, name, runningOn }) =>
      kind === "Deployment" && !budgeted.has(name) && runningOn.includes(machines[0]!.name),
  )!;
  const spec = { maxUnavailable: 0, selector: { matchLabels: { app: name } } };
  const budget = { apiVersion: "policy/v1", kind: "PodDisruptionBudget", metadata: { name, namespace }, spec };
  const check = ({ complete, fixes }: Suggestions) => ok(complete && fixes.length > 0, "no fix was found in time");
  return asked("suggest", nodes, [], check, { objects: [...objects, budget] });
}
