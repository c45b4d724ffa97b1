// Records which workloads a trial touches and their outages, so that it is not judged by the whole cluster.

import { isMirrorPod } from "../../api/pod/traits.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { serves, servingPods, watchServing } from "../../controllers/nodes/serving.ts";
import type { Change, Component } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

export interface Availability {
  /** Set while it has no pod that serves, having had one. */
  downAtMs?: number;
  /** Of the outages that are over. */
  downtimeMs: number;
}

const FULLY_AVAILABLE: Availability = { downtimeMs: 0 };
const touched = new Table<Availability>("touched-workloads", { fingerprint: false });

/** The workloads whose pods have changed since the record was last cleared. */
export const touchedWorkloads = (world: World): Map<Ref, Availability> => new Map(touched.rows(world));

export function clearRecord(world: World): void {
  for (const [workload] of touched.rows(world)) touched.delete(world, workload);
}

const serving = watchServing((pod, gained, world) => {
  if (isMirrorPod(pod)) return;
  const workload = workloadOf(world.store, pod);
  const { downAtMs, downtimeMs } = touched.get(world, workload) ?? FULLY_AVAILABLE;
  if (gained > 0) {
    touched.set(world, workload, { downtimeMs: downtimeMs + world.nowMs - (downAtMs ?? world.nowMs) });
    return;
  }
  // A pod that has done its work, or that goes on under another owner, is no loss.
  const now = world.store.get<Pod>(refOf(pod));
  const isLoss = now?.status.phase !== "Succeeded" && !serves(world, now);
  const isDown = isLoss && servingPods(world, workload) === 0;
  touched.set(world, workload, isDown ? { downAtMs: downAtMs ?? world.nowMs, downtimeMs } : { downtimeMs });
});

export const availabilityRecorder: Component = {
  name: "service-record",
  onEvent: serving.onEvent,
  watches: {
    Pod(change: Change<Pod>, world) {
      // A static pod is a part of its node.
      if (isMirrorPod(change.object)) return;
      const workload = workloadOf(world.store, change.object);
      if (!touched.get(world, workload)) touched.set(world, workload, FULLY_AVAILABLE);
      serving.onPodChange(change, world);
    },
  },
};
