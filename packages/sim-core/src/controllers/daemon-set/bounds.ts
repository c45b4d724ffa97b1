import { scaledValue } from "../../api/int-or-percent.ts";
import type { DaemonSet } from "../../api/shapes/workloads.ts";

export const rollsItself = ({ spec }: DaemonSet): boolean => spec.updateStrategy?.type !== "OnDelete";

export const allowsSurge = (set: DaemonSet): boolean =>
  rollsItself(set) && scaledValue(set.spec.updateStrategy?.rollingUpdate?.maxSurge ?? 0, 1, "up") > 0;

/** How many nodes may be in the middle of their update, and the field that says so. */
export function allowanceOf(set: DaemonSet, desiredNodes: number) {
  const field = allowsSurge(set) ? "maxSurge" : "maxUnavailable";
  const given = set.spec.updateStrategy?.rollingUpdate?.[field] ?? 1;
  return { field, given, nodes: Math.max(1, scaledValue(given, desiredNodes, "up")) };
}
