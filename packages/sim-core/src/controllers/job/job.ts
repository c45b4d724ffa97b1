import { conditionOf, hasCondition, withCondition } from "../../api/conditions.ts";
import { withStatus } from "../../api/edits.ts";
import { isActive, isFinished, isTerminating } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Condition } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { BUILT_IN_JOB_MANAGER } from "../../api/well-known.ts";
import type { Change, Component } from "../../engine/component.ts";
import { deleteOrRetry } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { deepEqual } from "../../support/json.ts";
import { NEVER, wakeAtOrNever } from "../owned/availability.ts";
import { BURST_PODS } from "../owned/pod-control.ts";
import { podCountsOf } from "../owned/pod-counts.ts";
import type { RefusedRequest } from "../owned/refusals.ts";
import { together } from "../owned/refusals.ts";
import { onOwnedPodChange, ownerOfKind, reconciler, wakeOnSpecChange } from "../owned/watching.ts";
import { deletedByJob, JOB_CONTROLLER as NAME, startPods, stopPods } from "./job-pods.ts";
import { type FullJob, isJobFinished, podsWanted, waitsForTermination } from "./job-state.ts";
import { countOutcome, outcomesOf } from "./outcomes.ts";
import { countRestarts, hasRestartedTooOften } from "./restarts.ts";
import { releaseEndedPods, trackEndedPod } from "./tracking.ts";

const EXPIRY = "ttl-after-finished";
export const DEFAULT_BACKOFF_LIMIT = 6;
const FAILURE_REASONS = [
  "BackoffLimitExceeded",
  "DeadlineExceeded",
  "PodFailurePolicy",
  "FailedIndexes",
  "MaxFailedIndexesExceeded",
] as const;

type Reason = Pick<Condition, "reason" | "message">;

function marked(world: World, job: FullJob, type: string, { reason, message }: Reason, holds = true): FullJob {
  const condition: Condition = {
    type,
    status: holds ? "True" : "False",
    reason,
    message,
    lastTransitionTime: world.timestamp,
  };
  return withStatus(job, { conditions: withCondition(job.status?.conditions, condition) });
}

function withCounts(world: World, job: FullJob): FullJob {
  const { succeeded, failed, completedIndexes } = outcomesOf(world, job);
  const { active, ready } = podCountsOf(world, refOf(job));
  return withStatus(job, { active, ready, succeeded, failed, completedIndexes });
}

/** The deadline counts from the start, and a resumed Job starts again. */
function withSuspension(world: World, job: FullJob): FullJob {
  const { suspend = false } = job.spec;
  if (suspend === hasCondition(job, "Suspended")) {
    return suspend || job.status?.startTime ? job : withStatus(job, { startTime: world.timestamp });
  }
  const reason = suspend ? "Suspended" : "Resumed";
  const message = `Job ${reason.toLowerCase()}`;
  world.report({ type: "Normal", reason, object: refOf(job), message });
  const next = marked(world, job, "Suspended", { reason: `Job${reason}`, message }, suspend);
  return suspend ? next : withStatus(next, { startTime: world.timestamp });
}

function deadlineAtMs(world: World, { spec, status }: FullJob): number {
  if (spec.activeDeadlineSeconds === undefined || spec.suspend || !status?.startTime) return NEVER;
  return world.wiring.calendar.instantOf(status.startTime) + spec.activeDeadlineSeconds * SECOND_MS;
}

function failureOf(world: World, job: FullJob): Reason | undefined {
  const { verdict, failed } = outcomesOf(world, job);
  if (hasCondition(job, "FailureTarget")) return conditionOf(job, "FailureTarget");
  if (verdict) return { reason: "PodFailurePolicy", ...verdict };
  const { backoffLimit = DEFAULT_BACKOFF_LIMIT } = job.spec;
  if (failed > backoffLimit || hasRestartedTooOften(world, refOf(job), backoffLimit)) {
    return { reason: "BackoffLimitExceeded", message: "Job has reached the specified backoff limit" };
  }
  if (deadlineAtMs(world, job) > world.nowMs) return undefined;
  return { reason: "DeadlineExceeded", message: "Job was active longer than specified deadline" };
}

/** A Job is finished only when none of its pods is left running or terminating. */
function concluded(world: World, ref: Ref, job: FullJob, failure: Reason | undefined): FullJob {
  const { active, terminating } = podCountsOf(world, ref);
  if (active + terminating > 0) return job;
  if (failure) {
    // A dump's FailureTarget condition may hold any reason.
    const reason = FAILURE_REASONS.find((known) => known === failure.reason) ?? "BackoffLimitExceeded";
    world.report({ type: "Warning", reason, object: ref, message: failure.message ?? "" });
    return marked(world, job, "Failed", failure);
  }
  if ((job.status?.succeeded ?? 0) < (job.spec.completions ?? 1)) return job;
  world.report({ type: "Normal", reason: "Completed", object: ref, message: "Job completed" });
  const reason = { reason: "CompletionsReached", message: "Reached expected number of succeeded pods" };
  return withStatus(marked(world, job, "Complete", reason), { completionTime: world.timestamp });
}

function sync(world: World, stored: FullJob, ref: Ref): RefusedRequest | undefined {
  if (isJobFinished(stored) || isTerminating(stored)) return undefined;
  if ((stored.spec.managedBy ?? BUILT_IN_JOB_MANAGER) !== BUILT_IN_JOB_MANAGER) return undefined;

  let job = withSuspension(world, withCounts(world, stored));
  const failure = failureOf(world, job);
  if (failure && !hasCondition(job, "FailureTarget")) job = marked(world, job, "FailureTarget", failure);
  const { active, terminating } = podCountsOf(world, ref);
  const wanted = podsWanted(job);
  const missing = wanted - active - (waitsForTermination(job) ? terminating : 0);
  const startAtMs = missing > 0 ? (outcomesOf(world, job).backoff?.endsAtMs ?? world.nowMs) : NEVER;
  const kept = active > wanted ? stopPods(world, ref, active - wanted, failure !== undefined) : undefined;
  const starts = startAtMs <= world.nowMs;
  const refused = starts ? startPods(world, ref, job, Math.min(missing, BURST_PODS)) : undefined;

  const held = releaseEndedPods(world, ref);
  job = withCounts(world, job);
  if (!held) job = concluded(world, ref, job, failure);
  if (!deepEqual(job.status, stored.status)) world.write(job, ref);
  const nextStartAtMs = starts && (refused || missing <= BURST_PODS) ? NEVER : startAtMs;
  const isOver = failure || isJobFinished(job);
  wakeAtOrNever(world, NAME, ref, isOver ? NEVER : Math.min(nextStartAtMs, deadlineAtMs(world, job)));
  return together([refused, kept, held]);
}

function countEndedPod({ ref, before, after, object }: Change<Pod>, world: World): void {
  const owner = before && !isFinished(before) && (!after || !isActive(after)) && ownerOfKind(object, "Job");
  const job = owner && world.store.get<FullJob>(owner);
  if (!job || deletedByJob.get(world, ref)) return;
  if (waitsForTermination(job) ? !after || isFinished(after) : isActive(before))
    countOutcome(world, owner, job, object);
}

const wakeOwner = onOwnedPodChange("Job", (owner, _change, world) => world.wake(NAME, owner));

export const jobController: Component = {
  name: NAME,
  activatedBy: "Job",
  watches: {
    Job: wakeOnSpecChange(NAME),
    Pod(change: Change<Pod>, world) {
      countEndedPod(change, world);
      trackEndedPod(change, world);
      countRestarts(change, world);
      wakeOwner(change, world);
    },
  },
  step: reconciler(NAME, sync),
};

export const jobExpiry: Component = {
  name: EXPIRY,
  passive: true,
  immediate: true,
  watches: {
    Job({ ref, after }: Change<FullJob>, world) {
      const ttlSeconds = after?.spec.ttlSecondsAfterFinished;
      if (!after || ttlSeconds === undefined || !isJobFinished(after)) return world.cancelTimer(EXPIRY, ref);
      const endedAt = conditionOf(after, hasCondition(after, "Failed") ? "Failed" : "Complete")!.lastTransitionTime;
      world.wakeAt(EXPIRY, ref, (endedAt ? world.wiring.calendar.instantOf(endedAt) : 0) + ttlSeconds * SECOND_MS);
    },
  },
  step: (ref, world) => deleteOrRetry(world, ref, "The TTL controller", { requester: "ttl-after-finished-controller" }),
};
