// What a run cost in service: evictions, and time without pods. A record for reports; no verdict depends on it.
import type { Change, Component } from "../engine/component.ts";
import { workloadOf } from "../engine/ownership.ts";
import { Table } from "../engine/table.ts";
import type { World } from "../engine/world.ts";
import { isNewlyDisrupted } from "../expectations/replacements.ts";
import { sumOf } from "../objects/collections.ts";
import type { Ref } from "../objects/ref.ts";
import type { Pod } from "../objects/shapes/pod.ts";
import type { DaemonSet, Deployment, StatefulSet } from "../objects/shapes/workloads.ts";

export interface Harm {
  evictions: number;
  /** Summed over workloads: time with no Ready pod, once it has had one. */
  downtimeMs: number;
  /** Summed over replicas: time below the desired count, once the workload has had a Ready pod. */
  missingReplicaMs: number;
}

interface Shortage {
  sinceAtMs: number;
  missing: number;
  isDown: boolean;
}

type Serving = Deployment | StatefulSet | DaemonSet;

const NO_HARM: Harm = { evictions: 0, downtimeMs: 0, missingReplicaMs: 0 };
const totals = new Table<Harm>("harm", { fingerprint: false });
const shortages = new Table<Shortage>("shortages", { fingerprint: false, followsObject: true });

function countsOf(workload: Serving): { desired: number; ready: number } {
  if (workload.kind !== "DaemonSet")
    return { desired: workload.spec.replicas, ready: workload.status?.readyReplicas ?? 0 };
  return { desired: workload.status?.desiredNumberScheduled ?? 0, ready: workload.status?.numberReady ?? 0 };
}

function plusShortage(harm: Harm, { sinceAtMs, missing, isDown }: Shortage, fromMs: number, nowMs: number): Harm {
  const spanMs = Math.max(0, nowMs - Math.max(sinceAtMs, fromMs));
  return {
    evictions: harm.evictions,
    downtimeMs: harm.downtimeMs + (isDown ? spanMs : 0),
    missingReplicaMs: harm.missingReplicaMs + missing * spanMs,
  };
}

/** Counts from `fromMs`, so that a cluster's first start is no downtime. */
export function harmMeter(fromMs: number): Component {
  function meterWorkload({ ref, after }: Change<Serving>, world: World): void {
    const { desired, ready } = after ? countsOf(after) : { desired: 0, ready: 0 };
    const previous = shortages.get(world, ref);
    const missing = Math.max(0, desired - ready);
    const isDown = desired > 0 && ready === 0;
    if (previous ? previous.missing === missing && previous.isDown === isDown : ready === 0) return;
    if (previous?.missing)
      totals.set(world, ref, plusShortage(totals.get(world, ref) ?? NO_HARM, previous, fromMs, world.nowMs));
    shortages.set(world, ref, { sinceAtMs: world.nowMs, missing, isDown });
  }

  return {
    name: "harm",
    watches: {
      Deployment: meterWorkload,
      StatefulSet: meterWorkload,
      DaemonSet: meterWorkload,
      Pod(change: Change<Pod>, world) {
        if (world.nowMs < fromMs || !isNewlyDisrupted(change)) return;
        const ref = world.untraced(() => workloadOf(world.store, change.object));
        const harm = totals.get(world, ref) ?? NO_HARM;
        totals.set(world, ref, { ...harm, evictions: harm.evictions + 1 });
      },
    },
  };
}

/** Workloads that came to no harm may be left out. */
export function harmByWorkload(world: World, fromMs: number): Map<Ref, Harm> {
  const harms = new Map(totals.rows(world));
  for (const [ref, shortage] of shortages.rows(world)) {
    if (shortage.missing > 0) harms.set(ref, plusShortage(harms.get(ref) ?? NO_HARM, shortage, fromMs, world.nowMs));
  }
  return harms;
}

export function harmSoFar(world: World, fromMs: number): Harm {
  const harms = [...harmByWorkload(world, fromMs).values()];
  const total = (key: keyof Harm) => sumOf(harms, (harm) => harm[key]);
  return {
    evictions: total("evictions"),
    downtimeMs: total("downtimeMs"),
    missingReplicaMs: total("missingReplicaMs"),
  };
}
