// How many of one controller's pods the updater may disturb in a turn.

import type { Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { isWorkload, statedPodsOf } from "../../api/workload.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { countOf } from "../../support/collections.ts";

export const isStarting = (pod: Pod): boolean => pod.status.phase === "Pending";

function configuredCount(controller: Workload, live: readonly Pod[]): number {
  if (controller.kind === "DaemonSet") return controller.status?.numberReady ?? 0;
  return statedPodsOf(controller) ?? live.length;
}

/** Of those that are running. Undefined when the updater must leave the starting ones alone too. */
export function evictionToleranceOf(
  store: StoreReader,
  controllerRef: Ref,
  live: readonly Pod[],
  { minReplicas, evictionTolerance }: { minReplicas: number; evictionTolerance: number },
): number | undefined {
  const controller = store.get(controllerRef);
  const configured = controller && isWorkload(controller) ? configuredCount(controller, live) : 0;
  if (configured === 0 || live.length < minReplicas) return undefined;
  const running = live.length - countOf(live, isStarting);
  const tolerated = Math.floor(configured * evictionTolerance);
  return tolerated === 0 && running === configured ? 1 : running - (configured - tolerated);
}
