// Which pods of an old revision a StatefulSet deletes, so that they come back with the new one.
import { scaledValue } from "../../api/int-or-percent.ts";
import { isFinished, isTerminating } from "../../api/pod/state.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { StatefulSet } from "../../api/shapes/workloads.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../support/collections.ts";
import type { RefusedRequest } from "../owned/refusals.ts";
import { revisionOfPod } from "../owned/revisions.ts";
import { isHealthy, isOrdered, partitionOf } from "./pods-and-claims.ts";
import { deleteStatefulPod } from "./stateful-pod-control.ts";

/** Undefined where the version ignores the field. */
export function maxUnavailableOf({ features }: World, { spec }: StatefulSet): number | undefined {
  if (!features.statefulSetMaxUnavailable) return undefined;
  return Math.max(scaledValue(spec.updateStrategy?.rollingUpdate?.maxUnavailable ?? 1, spec.replicas, "down"), 1);
}

export function rollingUpdate(
  world: World,
  set: StatefulSet,
  wanted: readonly (Pod | undefined)[],
  hash: string,
): RefusedRequest | undefined {
  const replicas = Array.from({ length: set.spec.replicas }, (_, index) => wanted[index]);
  const highestFirst = replicas.slice(partitionOf(set)).reverse();
  const isUnavailable = (pod: Pod | undefined) => !isHealthy(world, set, pod);
  const isOutdated = (pod: Pod | undefined): pod is Pod =>
    pod !== undefined && !isFinished(pod) && !isTerminating(pod) && revisionOfPod(pod) !== hash;

  function podsToDelete(): Pod[] {
    const maxUnavailable = maxUnavailableOf(world, set);
    if (maxUnavailable === undefined) {
      const next = highestFirst.findIndex((pod) => isOutdated(pod) || isUnavailable(pod));
      return [highestFirst[next]].filter(isOutdated);
    }
    const outdated = highestFirst.filter(isOutdated);
    const free =
      world.features.statefulSetReplacesUnavailableFirst && !isOrdered(set) ? outdated.filter(isUnavailable) : [];
    const allowance = Math.max(maxUnavailable - countOf(replicas, isUnavailable), 0);
    return [...free, ...outdated.filter((pod) => !free.includes(pod)).slice(0, allowance)];
  }

  for (const pod of podsToDelete()) {
    const refused = deleteStatefulPod(world, set, pod);
    if (refused) return refused;
  }
  return undefined;
}
