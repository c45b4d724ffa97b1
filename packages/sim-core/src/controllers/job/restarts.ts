// With `restartPolicy: OnFailure` a pod never fails, so the restarts of those that run count towards `backoffLimit`.

import { isActive } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change } from "../../engine/component.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { sumOf } from "../../support/collections.ts";
import { ownerOfKind } from "../owned/watching.ts";
import { JOB_CONTROLLER } from "./job-pods.ts";

/** By Job. */
const restarts = new Table<number>("job-restarts");

function restartsOf(pod: Pod | undefined): number {
  if (pod?.spec.restartPolicy !== "OnFailure" || !isActive(pod)) return 0;
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status;
  return sumOf([...initContainerStatuses, ...containerStatuses], ({ restartCount = 0 }) => restartCount);
}

export function countRestarts({ before, after, object }: Change<Pod>, world: World): void {
  const added = restartsOf(after) - restartsOf(before);
  const job = added !== 0 && ownerOfKind(object, "Job");
  if (!job) return;
  const total = (restarts.get(world, job) ?? 0) + added;
  if (total > 0) restarts.set(world, job, total);
  else restarts.delete(world, job);
  if (added > 0) world.wake(JOB_CONTROLLER, job);
}

/** Unlike failed pods, restarts need only reach the limit. */
export const hasRestartedTooOften = (world: World, job: Ref, backoffLimit: number): boolean =>
  (restarts.get(world, job) ?? 0) >= Math.max(1, backoffLimit);
