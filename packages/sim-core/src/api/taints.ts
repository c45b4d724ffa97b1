import type { Node, Taint, Toleration } from "./shapes/node.ts";

export const TAINT_EFFECTS = ["NoSchedule", "PreferNoSchedule", "NoExecute"] as const;

export function tolerates({ key, operator, value, effect }: Toleration, taint: Taint): boolean {
  if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
  return operator === "Exists" || (value ?? "") === (taint.value ?? "");
}

export const isTolerated = (taint: Taint, tolerations: readonly Toleration[] | undefined): boolean =>
  tolerations?.some((toleration) => tolerates(toleration, taint)) ?? false;

/** The first taint that keeps a pod with these tolerations from being scheduled there. */
export const blockingTaint = (node: Node, tolerations: readonly Toleration[] | undefined): Taint | undefined =>
  node.spec.taints?.find((taint) => taint.effect !== "PreferNoSchedule" && !isTolerated(taint, tolerations));

/** As `kubectl taint` spells it: `dedicated=edge:NoSchedule`. */
export const formatTaint = ({ key, value, effect }: Taint): string => `${key}${value ? `=${value}` : ""}:${effect}`;
