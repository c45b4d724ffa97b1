// Budgets for loops that take no time or grow without end. Both scale with what the cluster is asked to run.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { isPod } from "../../api/workload.ts";
import { workloadKindOf } from "../../api/workload-kind.ts";
import { desiredPods } from "../../controllers/workloads.ts";
import { topWorkloads } from "../../engine/ownership.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { countOf, sumOf } from "../../support/collections.ts";

const FIRST_CHECK_AT_STEP = 1024;
const STEPS_PER_INSTANT = { base: 4000, perObject: 200 };
const OBJECTS_PER_WORKLOAD = { base: 200, perReplica: 10 };

const sizeOf = (store: StoreReader, workload: Workload): number =>
  Math.max(desiredPods(store, workload), workload.kind === "Job" ? (workload.spec.completions ?? 0) : 0);

/** Checking costs a pass over the cluster, so it waits for as many steps as that has objects, and then for them to double. */
export const isCheckDue = (steps: number, objects = 0): boolean =>
  steps >= Math.max(FIRST_CHECK_AT_STEP, objects) && (steps & (steps - 1)) === 0;

/** Some workload has made far more objects than its size explains. */
export function hasOvergrownWorkload({ store, wiring }: World, workloads = topWorkloads(store)): boolean {
  const startedAt = wiring.calendar.timestampOf(0);
  const isNew = ({ metadata }: KubeObject) => (metadata.creationTimestamp ?? "") >= startedAt;
  return workloads.some((workload) => {
    if (workloadKindOf(workload.kind)?.recurs) return false;
    const ref = refOf(workload);
    const most = OBJECTS_PER_WORKLOAD.base + OBJECTS_PER_WORKLOAD.perReplica * sizeOf(store, workload);
    const children = store.childrenOf(ref);
    // Counting is enough to clear nearly every workload, without a look at each pod.
    if (sumOf(children, (child) => 1 + (isPod(child) ? 0 : store.countChildren(refOf(child)))) <= most) return false;
    return Math.max(countOf(children, isNew), countOf(store.podsOf(ref), isNew)) > most;
  });
}

export function isRunaway(world: World, stepsThisInstant: number, objectsGiven: number): boolean {
  const { store } = world;
  const workloads = topWorkloads(store);
  const size = objectsGiven + store.count("Node") + sumOf(workloads, (workload) => sizeOf(store, workload));
  const mostSteps = STEPS_PER_INSTANT.base + STEPS_PER_INSTANT.perObject * size;
  return stepsThisInstant > mostSteps || hasOvergrownWorkload(world, workloads);
}
