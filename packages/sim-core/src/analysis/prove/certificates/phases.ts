// Changes that are over before the first drain begins are counted apart from it. Their pods then meet no evicted pod,
// and the evicted pods meet none of those that a rollout has replaced.

import { kindOfRef } from "../../../api/ref.ts";
import type { World } from "../../../engine/world.ts";
import { Layout } from "./layout.ts";
import { arrivalsOf, type Mover } from "./movers.ts";
import type { Plan } from "./plan.ts";
import type { Timetable } from "./timetable.ts";

export function changesPrecedeDrains({ drains }: Plan, timetable: Timetable): boolean {
  const changes = timetable.episodes.filter(({ kind }) => kind !== "eviction");
  return (
    Math.min(changes.length, drains.length) > 0 &&
    changes.every((change) => drains.every(({ at }) => timetable.settledAtMs(change) < at.leastMs))
  );
}

/** Any of its pods may be anywhere, and be evicted. A StatefulSet's are counted so in any case. */
function afterRollout(mover: Mover): Mover {
  const { ref, change, forms, originals, after } = mover;
  if (change?.what !== "template" || kindOfRef(ref) !== "Deployment" || after.spec.replicas === 0) return mover;
  return {
    ...mover,
    arrivals: [{ workload: ref, forms, count: after.spec.replicas, replaces: originals, succeeds: [] }],
  };
}

export function layoutsInPhases(start: World, plan: Plan, movers: readonly Mover[]): Layout[] {
  const undrained = { ...plan, emptied: new Set<string>() };
  const changing = movers
    .filter(({ change, createdAt }) => change || createdAt)
    .map((mover) => ({ ...mover, arrivals: arrivalsOf(mover, undrained) }));
  return [new Layout(start, undrained, changing), new Layout(start, plan, movers.map(afterRollout))];
}
