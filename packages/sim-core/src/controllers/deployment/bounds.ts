// How far above and below its size a rolling Deployment may go.
import { scaledValue } from "../../api/int-or-percent.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";

const DEFAULT_BOUND = "25%";

export const isRolling = ({ spec }: Deployment): boolean => spec.strategy?.type !== "Recreate";

export function givenBounds({ spec }: Deployment) {
  const { maxSurge = DEFAULT_BOUND, maxUnavailable = DEFAULT_BOUND } = spec.strategy?.rollingUpdate ?? {};
  return { maxSurge, maxUnavailable };
}

export const maxSurgeOf = (deployment: Deployment): number =>
  isRolling(deployment) ? scaledValue(givenBounds(deployment).maxSurge, deployment.spec.replicas, "up") : 0;

export function maxUnavailableOf(deployment: Deployment): number {
  if (!isRolling(deployment)) return 0;
  const { replicas } = deployment.spec;
  const scaled = scaledValue(givenBounds(deployment).maxUnavailable, replicas, "down");
  // With both at zero nothing could ever move.
  return Math.min(replicas, scaled === 0 && maxSurgeOf(deployment) === 0 ? 1 : scaled);
}

export const mostPodsOf = (deployment: Deployment): number => deployment.spec.replicas + maxSurgeOf(deployment);

export const fewestAvailableOf = (deployment: Deployment): number =>
  deployment.spec.replicas - maxUnavailableOf(deployment);
