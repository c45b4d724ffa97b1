import type { KubeObject } from "../../objects/shapes/meta.ts";
import type { RunningWorkload } from "./running-workload.ts";

export function adoptWorkloads(
  existing: readonly KubeObject[],
  _running: readonly RunningWorkload[],
  _epochMs: number,
): KubeObject[] {
  return [...existing];
}
