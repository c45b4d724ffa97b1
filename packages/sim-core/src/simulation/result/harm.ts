// What a run cost in service: evictions, and time without pods. A record for reports; no verdict depends on it.

import type { Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { statedPodsOf, traitsOf } from "../../api/workload.ts";
import { forKinds, workloadKindsWith } from "../../api/workload-kind.ts";
import { servingPods, watchServing } from "../../controllers/nodes/serving.ts";
import type { Change, Component } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { isNewlyDisrupted } from "../../expectations/replacements.ts";
import { countOf, sumOf } from "../../support/collections.ts";

export interface Harm {
  evictions: number;
  /** Summed over workloads: time with no pod that serves, once it has had one. */
  downtimeMs: number;
  /** Summed over replicas: time below the desired count, once the workload has had a Ready pod. */
  missingReplicaMs: number;
}

interface Shortage {
  sinceAtMs: number;
  missing: number;
  isDown: boolean;
}

const NO_HARM: Harm = { evictions: 0, downtimeMs: 0, missingReplicaMs: 0 };
const totals = new Table<Harm>("harm", { fingerprint: false });
const shortages = new Table<Shortage>("shortages", { fingerprint: false, followsObject: true });

const desiredOf = (workload: Workload): number => statedPodsOf(workload) ?? 0;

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
  function meter(world: World, ref: Ref, workload: Workload | undefined): void {
    const [desired, ready] = workload ? [desiredOf(workload), servingPods(world, ref)] : [0, 0];
    const previous = shortages.get(world, ref);
    const missing = Math.max(0, desired - ready);
    const isDown = desired > 0 && ready === 0;
    if (previous ? previous.missing === missing && previous.isDown === isDown : ready === 0) return;
    if (previous?.missing)
      totals.set(world, ref, plusShortage(totals.get(world, ref) ?? NO_HARM, previous, fromMs, world.nowMs));
    shortages.set(world, ref, { sinceAtMs: world.nowMs, missing, isDown });
  }

  function meterWorkload({ ref, before, after }: Change<Workload>, world: World): void {
    if (!before || !after || desiredOf(before) !== desiredOf(after)) meter(world, ref, after);
  }

  const serving = watchServing((pod, _, world) => {
    const ref = workloadOf(world.store, pod);
    const workload = traitsOf(ref)?.rollsOut ? world.store.get<Workload>(ref) : undefined;
    if (workload) meter(world, ref, workload);
  });

  return {
    name: "harm",
    onEvent: (event, world) => world.withoutFootprint(() => serving.onEvent(event, world)),
    watches: {
      ...forKinds(workloadKindsWith("rollsOut"), meterWorkload),
      Pod(change: Change<Pod>, world) {
        world.withoutFootprint(() => serving.onPodChange(change, world));
        if (world.nowMs < fromMs || !isNewlyDisrupted(change)) return;
        const ref = world.withoutFootprint(() => workloadOf(world.store, change.object));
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

/** What lacks pods now: the workloads with none that serves, and the replicas that are missing. */
export function shortageNow(world: World): { workloadsDown: number; missingReplicas: number } {
  const current = shortages.rows(world).map(([, shortage]) => shortage);
  return {
    workloadsDown: countOf(current, ({ isDown }) => isDown),
    missingReplicas: sumOf(current, ({ missing }) => missing),
  };
}
