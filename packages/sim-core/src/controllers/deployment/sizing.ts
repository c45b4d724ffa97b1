// The arithmetic of a Deployment: which ReplicaSet should have which size next. Nothing here writes.

import type { Deployment, ReplicaSet } from "../../api/shapes/workloads.ts";
import { sumOf } from "../../support/collections.ts";
import { fewestAvailableOf, isRolling, mostPodsOf } from "./bounds.ts";
import {
  availableIn,
  DESIRED_ANNOTATION,
  type Generations,
  MOST_PODS_ANNOTATION,
  numberIn,
  olderFirst,
  sizeOf,
  totalSize,
} from "./replica-sets.ts";

export type Resize = [set: ReplicaSet, replicas: number];

const isInUse = (set: ReplicaSet) => sizeOf(set) > 0;

export const wasScaled = (deployment: Deployment, generations: Generations): boolean =>
  generations.all.some((set) => {
    const desired = numberIn(set, DESIRED_ANNOTATION);
    return isInUse(set) && desired !== undefined && desired !== deployment.spec.replicas;
  });

/** What the current ReplicaSet may grow, or must shrink, to. */
export function nextCurrentSize(deployment: Deployment, generations: Generations): number {
  const { replicas } = deployment.spec;
  if (!isRolling(deployment)) return replicas;
  const room = Math.max(0, mostPodsOf(deployment) - totalSize(generations.all));
  return Math.min(replicas, (generations.current?.spec.replicas ?? 0) + room);
}

/** Old pods that are unavailable anyway go first; then available ones, as far as `maxUnavailable` allows. */
export function shrinkOld(deployment: Deployment, current: ReplicaSet, everyOld: ReplicaSet[]): Resize[] {
  const old = everyOld.filter(isInUse);
  const fewestAvailable = fewestAvailableOf(deployment);
  let spare = totalSize(old) + availableIn(current) - fewestAvailable;
  if (spare <= 0) return [];

  const resizes: Resize[] = [];
  const sizes = old.map(sizeOf);
  const shrink = (index: number, by: number) => {
    sizes[index]! -= by;
    if (by > 0) resizes.push([old[index]!, sizes[index]!]);
    return by;
  };
  for (const [index, set] of old.entries()) {
    const unavailable = sizeOf(set) - availableIn(set);
    // Its status has not caught up with the last resize; it will wake the Deployment when it does.
    if (unavailable < 0 && spare > 0) return resizes;
    if (spare > 0) spare -= shrink(index, Math.min(spare, unavailable));
  }
  let surplus = sumOf(old, availableIn) + availableIn(current) - fewestAvailable;
  for (const index of old.keys()) if (surplus > 0) surplus -= shrink(index, Math.min(surplus, sizes[index]!));
  return resizes;
}

/** Follows a change of `replicas` without moving the rollout on. */
export function rescale(deployment: Deployment, generations: Generations): Resize[] {
  const { current, old } = generations;
  const { replicas } = deployment.spec;
  const inUse = generations.all.filter(isInUse);
  if (inUse.length <= 1) {
    const only = inUse[0] ?? current ?? old.at(-1);
    return only && sizeOf(only) !== replicas ? [[only, replicas]] : [];
  }
  const measures = current && [sizeOf(current), availableIn(current), numberIn(current, DESIRED_ANNOTATION)];
  if (measures?.every((measure) => measure === replicas)) return old.filter(isInUse).map((set) => [set, 0]);
  return isRolling(deployment) ? inProportion(deployment, inUse) : [];
}

/** Each set keeps its share; the largest takes what rounding leaves over. Of equals, growth favours the newer. */
function inProportion(deployment: Deployment, sets: ReplicaSet[]): Resize[] {
  const total = deployment.spec.replicas > 0 ? mostPodsOf(deployment) : 0;
  const change = total - totalSize(sets);
  let left = change;
  const ordered = sets.toSorted((a, b) => sizeOf(b) - sizeOf(a) || (change > 0 ? olderFirst(b, a) : olderFirst(a, b)));
  const resizes = ordered.map((set): Resize => {
    const totalBefore = numberIn(set, MOST_PODS_ANNOTATION) || deployment.status?.replicas;
    const fair = totalBefore ? Math.round((sizeOf(set) * total) / totalBefore) - sizeOf(set) : 0;
    const share = left === 0 ? 0 : change > 0 ? Math.min(fair, left) : Math.max(fair, left);
    left -= share;
    return [set, sizeOf(set) + share];
  });
  resizes[0]![1] = Math.max(0, resizes[0]![1] + left);
  return resizes;
}
