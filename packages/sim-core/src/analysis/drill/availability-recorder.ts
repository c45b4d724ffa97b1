// Records which workloads a trial touches and their outages, so that it is not judged by the whole cluster.

import { isMirrorPod } from "../../api/pod/traits.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isWorkload } from "../../api/workload.ts";
import { serves, servingPods, watchServing } from "../../controllers/nodes/serving.ts";
import { desiredPods } from "../../controllers/workloads.ts";
import type { Change, Component } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

export interface Availability {
  /** Set while it has no pod that serves, having had one. */
  downAtMs?: number;
  /** Of the outages that are over. */
  downtimeMs: number;
  /** Serving pods gained, less those lost. */
  gained: number;
  /** Set once it has had less than half of its pods. */
  dip?: Dip;
}

export interface Dip {
  /** The pods that served before, or that it wants now if those are fewer. */
  usual: number;
  fewest: number;
  /** Set while it lasts. */
  sinceAtMs?: number;
  /** Of the dips that are over. */
  pastMs: number;
}

/** Of one or two pods, more than half is all. */
export const FEWEST_TO_DEGRADE = 3;

const FULLY_AVAILABLE: Availability = { downtimeMs: 0, gained: 0 };
const touched = new Table<Availability>("touched-workloads", { fingerprint: false });

/** The workloads whose pods have changed since the record was last cleared. */
export const touchedWorkloads = (world: World): Map<Ref, Availability> => new Map(touched.rows(world));

export function clearRecord(world: World): void {
  for (const [workload] of touched.rows(world)) touched.delete(world, workload);
}

/** A workload that is scaled down loses nothing by it. */
function usualPods({ store }: World, ref: Ref, before: number): number {
  const workload = store.get(ref);
  return workload && isWorkload(workload) ? Math.min(before, desiredPods(store, workload)) : before;
}

function dipAfter(world: World, workload: Ref, { gained, dip }: Availability, isLoss: boolean): Dip | undefined {
  const serving = servingPods(world, workload);
  const usual = serving < -gained ? usualPods(world, workload, serving - gained) : 0;
  const isLow = usual >= FEWEST_TO_DEGRADE && serving * 2 < usual;
  if (isLow && isLoss) {
    const { fewest = serving, sinceAtMs = world.nowMs, pastMs = 0 } = dip ?? {};
    return { usual, fewest: Math.min(fewest, serving), sinceAtMs, pastMs };
  }
  if (isLow || dip?.sinceAtMs === undefined) return dip;
  return { ...dip, sinceAtMs: undefined, pastMs: dip.pastMs + world.nowMs - dip.sinceAtMs };
}

/** A pod that has done its work, or that goes on under another owner, is no loss. */
function isLost(world: World, pod: Pod): boolean {
  const now = world.store.get<Pod>(refOf(pod));
  return now?.status.phase !== "Succeeded" && !serves(world, now);
}

const serving = watchServing((pod, gained, world) => {
  if (isMirrorPod(pod)) return;
  const workload = workloadOf(world.store, pod);
  const before = touched.get(world, workload) ?? FULLY_AVAILABLE;
  const { downAtMs = world.nowMs, downtimeMs } = before;
  const isLoss = gained < 0 && isLost(world, pod);
  const after = {
    ...before,
    gained: before.gained + gained,
    downAtMs: isLoss && servingPods(world, workload) === 0 ? downAtMs : undefined,
    downtimeMs: gained > 0 ? downtimeMs + world.nowMs - downAtMs : downtimeMs,
  };
  touched.set(world, workload, { ...after, dip: dipAfter(world, workload, after, isLoss) });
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
