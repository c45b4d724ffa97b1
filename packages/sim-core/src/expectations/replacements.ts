// Which pods took the place of ones that were preempted or evicted: the target `{ evicted: true }`.

import { disruptionOf } from "../api/pod/state.ts";
import { controllerOf, type Ref, refOf } from "../api/ref.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { isDaemonSetPod } from "../api/workload.ts";
import { workloadKindOf } from "../api/workload-kind.ts";
import type { Change, Component } from "../engine/component.ts";
import { workloadOf } from "../engine/ownership.ts";
import { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";

/** How many replacements are still to come: by pod for a StatefulSet, which reuses the name, else by workload. */
const owed = new Table<{ workload: Ref; count: number }>("replacements-owed");
const replacing = new Table<true>("replacements", { followsObject: true });

/** A daemon that is cleared away after its node has gone was not evicted from anything. */
export function isNewlyDisrupted({ before, after }: Change<Pod>): boolean {
  const reason = before && after && disruptionOf(after);
  if (!reason || disruptionOf(before!)) return false;
  return reason !== "DeletionByPodGC" || !isDaemonSetPod(before!);
}

/** A pod and its replacement have the same. */
export const replacementKeyOf = (pod: Pod, workload: Ref): Ref =>
  workloadKindOf(controllerOf(pod)?.kind ?? "")?.hasStableNames ? refOf(pod) : workload;

export const isReplacement = (world: World, pod: Ref): boolean => replacing.get(world, pod) === true;

export const owedReplacements = (world: World): { workload: Ref; count: number }[] =>
  owed.rows(world).map(([, row]) => row);

export const replacementTracker: Component = {
  name: "replacements",
  watches: {
    Pod(change: Change<Pod>, world) {
      const { ref, before, object: pod } = change;
      const disrupted = isNewlyDisrupted(change);
      const owner = controllerOf(pod);
      if (!owner || (before && !disrupted)) return;
      const workload = workloadOf(world.store, pod);
      const key = replacementKeyOf(pod, workload);
      const count = (owed.get(world, key)?.count ?? 0) + (disrupted ? 1 : -1);
      if (count < 0) return;
      if (!disrupted) replacing.set(world, ref, true);
      if (count > 0) owed.set(world, key, { workload, count });
      else owed.delete(world, key);
    },
  },
};
