// How long each workload's pods took from their start to Ready, as a dump shows it.

import { conditionOf } from "../../api/conditions.ts";
import type { Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { ContainerStatus, Pod } from "../../api/shapes/pod.ts";
import type { Deployment } from "../../api/shapes/workloads.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { storeOf } from "../../engine/state/store.ts";
import { entryOf } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { DEFAULT_DEADLINE_SECONDS, NO_DEADLINE_SECONDS } from "../deployment/status.ts";

const hasRestarts = (statuses: ContainerStatus[] = []) => statuses.some(({ restartCount }) => restartCount);

/** A restart resets the Ready condition's time. Equal times were written by hand, or by `runningOn`. */
function startToReadyMs(pod: Pod): number | undefined {
  const { startTime, containerStatuses, initContainerStatuses } = pod.status ?? {};
  const { status, lastTransitionTime } = conditionOf(pod, "Ready") ?? {};
  if (status !== "True" || !startTime || !lastTransitionTime || startTime === lastTransitionTime) return undefined;
  if (hasRestarts(containerStatuses) || hasRestarts(initContainerStatuses)) return undefined;
  const tookMs = Date.parse(lastTransitionTime) - Date.parse(startTime);
  return tookMs > 0 ? tookMs : undefined;
}

/** A longer time is taken for a probe that failed later and passed again. Workloads with no deadline get the default. */
function progressDeadlineMs(workload: Deployment | undefined): number {
  const seconds = workload?.spec.progressDeadlineSeconds ?? NO_DEADLINE_SECONDS;
  return (seconds === NO_DEADLINE_SECONDS ? DEFAULT_DEADLINE_SECONDS : seconds) * SECOND_MS;
}

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return Math.round((sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2);
}

/** The median in milliseconds, for the workloads that have a pod to go by. */
export const observedStartups = memoByIdentity((objects: readonly KubeObject[]): ReadonlyMap<Ref, number> => {
  const workloads = storeOf(objects.filter(isWorkload));
  const times = new Map<Ref, number[]>();
  for (const object of objects) {
    const tookMs = isPod(object) ? startToReadyMs(object) : undefined;
    if (tookMs === undefined) continue;
    const workload = workloadOf(workloads, object);
    if (tookMs <= progressDeadlineMs(workloads.get(workload))) entryOf(times, workload, () => []).push(tookMs);
  }
  return new Map([...times].map(([workload, all]) => [workload, median(all)]));
});
