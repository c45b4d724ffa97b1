// When a real cluster may be called at rest. Silence alone would not do on a slow machine, nor with timers running.

import { conditionOf, hasCondition } from "@simsched/core/api/conditions";
import { isActive, isTerminating, isUnscheduled } from "@simsched/core/api/pod/state";
import type { KubeObject } from "@simsched/core/api/shapes/meta";
import type { Node } from "@simsched/core/api/shapes/node";
import type { Pod } from "@simsched/core/api/shapes/pod";
import type { Deployment } from "@simsched/core/api/shapes/workloads";
import type { FullJob } from "@simsched/core/controllers/job/job-state";
import { SECOND_MS } from "@simsched/core/support/duration";
import type { ControlPlane } from "../control-plane.ts";
import type { Mirror } from "./mirror.ts";

type Observed = KubeObject & { status?: { observedGeneration?: number } };

const ROLLING_KINDS = ["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"];
/** The Job controller gathers changes for this long, and volumes are polled about as often. */
const BATCH_MS = SECOND_MS;
const FIRST_JOB_BACKOFF_MS = 10 * SECOND_MS;

/** Something shows that a controller or the scheduler has yet to act. */
export function hasUnfinishedWork(mirror: Mirror): boolean {
  const isUnseen = ({ metadata, status }: Observed) => status?.observedGeneration !== metadata.generation;
  const isUntried = (pod: Pod) => isUnscheduled(pod) && !conditionOf(pod, "PodScheduled");
  return (
    [...ROLLING_KINDS, "PodDisruptionBudget"].some((kind) => mirror.list<Observed>(kind).some(isUnseen)) ||
    mirror.list("ResourceQuota").some(({ status }) => Object.keys(status ?? {}).length === 0) ||
    mirror.list<Pod>("Pod").some((pod) => isTerminating(pod) || isUntried(pod))
  );
}

export async function isSchedulerIdle(plane: ControlPlane): Promise<boolean> {
  const metrics = await plane.schedulerMetrics();
  return ["active", "backoff"].every((queue) => !metrics.get(`scheduler_pending_pods{queue="${queue}"}`));
}

function jobTimerMs(job: FullJob): number {
  if (hasCondition(job, "Complete") || hasCondition(job, "Failed")) return 0;
  const { parallelism = 1, completions, suspend, podFailurePolicy, activeDeadlineSeconds = 0 } = job.spec;
  const { active = 0, succeeded = 0, failed = 0 } = job.status ?? {};
  const workLeft = completions === undefined ? (succeeded > 0 ? 0 : parallelism) : completions - succeeded;
  const awaitsPods = !suspend && active < Math.min(parallelism, workLeft);
  // Failures that a policy ignores are in no status, and still lengthen the backoff.
  const failures = failed + (podFailurePolicy ? parallelism : 0);
  const backoffMs = awaitsPods && failures > 0 ? FIRST_JOB_BACKOFF_MS * 2 ** (failures - 1) : 0;
  return BATCH_MS + Math.max(backoffMs, activeDeadlineSeconds * SECOND_MS);
}

function tolerationsMs(pod: Pod, mirror: Mirror): number[] {
  const taints = mirror.find<Node>("Node", pod.spec.nodeName)?.spec.taints ?? [];
  return (pod.spec.tolerations ?? [])
    .filter(({ key }) => taints.some((taint) => taint.effect === "NoExecute" && taint.key === (key ?? taint.key)))
    .map(({ tolerationSeconds = 0 }) => tolerationSeconds * SECOND_MS);
}

/** The longest that a timer in the control plane could still run, counted from the last change. */
export function longestTimerMs(mirror: Mirror): number {
  const minReadyMs = ({ spec }: Deployment) => (spec.minReadySeconds ? (spec.minReadySeconds + 1) * SECOND_MS : 0);
  const activePods = mirror.list<Pod>("Pod").filter(isActive);
  return Math.max(
    mirror.list("PersistentVolumeClaim").length > 0 ? 2 * BATCH_MS : 0,
    activePods.some(isUnscheduled) ? BATCH_MS : 0,
    ...ROLLING_KINDS.flatMap((kind) => mirror.list<Deployment>(kind).map(minReadyMs)),
    ...mirror.list<FullJob>("Job").map(jobTimerMs),
    ...activePods.flatMap((pod) => tolerationsMs(pod, mirror)),
  );
}
