import { hasCondition } from "../../api/conditions.ts";
import { withStatus } from "../../api/edits.ts";
import { isTerminating } from "../../api/pod/state.ts";
import { ownedBy, type Ref, refOf } from "../../api/ref.ts";
import type { CronJob, Job } from "../../api/shapes/workloads.ts";
import { createObject, deleteAdmitted, deletionRefusal } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { MINUTE_MS, SECOND_MS } from "../../support/duration.ts";
import { compareText } from "../../support/json.ts";
import { wakeAtOrNever } from "../owned/availability.ts";
import { because } from "../owned/pod-control.ts";
import { type RefusedRequest, reportFailedCreate } from "../owned/refusals.ts";
import { ownerOfKind, reconciler, wakeOnSpecChange } from "../owned/watching.ts";
import { isJobFinished } from "./job-state.ts";
import { scheduleOf } from "./schedule.ts";

const NAME = "cronjob-controller";
/** Kubernetes wakes this long after the minute, to be safe from clock skew. */
const LATENESS_MS = 100;

function deleteJob(world: World, ref: Ref, job: Job): RefusedRequest | undefined {
  const { name } = job.metadata;
  const refusal = deletionRefusal(world, refOf(job), { requester: NAME });
  if (refusal) {
    world.report({ type: "Warning", reason: "FailedDelete", object: ref, message: `Deleted job: ${refusal.message}` });
    return { what: `The deletion of its Job ${name}`, refusal, keepsPods: true };
  }
  const report = { type: "Normal", reason: "SuccessfulDelete", object: ref, message: `Deleted job ${name}` } as const;
  because(world, report, () => deleteAdmitted(world, refOf(job)));
  return undefined;
}

function trimHistory(world: World, ref: Ref, { spec }: CronJob): void {
  const limits = { Complete: spec.successfulJobsHistoryLimit ?? 3, Failed: spec.failedJobsHistoryLimit ?? 1 };
  const jobs = world.store.childrenOf<Job>(ref, "Job");
  jobs.sort((a, b) => compareText(b.status?.startTime ?? "", a.status?.startTime ?? ""));
  for (const [outcome, limit] of Object.entries(limits)) {
    for (const job of jobs.filter((job) => hasCondition(job, outcome)).slice(limit)) deleteJob(world, ref, job);
  }
}

function startJob(world: World, ref: Ref, cronJob: CronJob, dueUnixMs: number): RefusedRequest | undefined {
  const { concurrencyPolicy, jobTemplate } = cronJob.spec;
  const running = world.store.childrenOf<Job>(ref, "Job").filter((job) => !isJobFinished(job));
  if (concurrencyPolicy === "Forbid" && running.length > 0) {
    const message = "Not starting job because prior execution is running and concurrency policy is Forbid";
    world.report({ type: "Normal", reason: "JobAlreadyActive", object: ref, message });
    return undefined;
  }
  const { calendar } = world.wiring;
  const lastScheduleTime = calendar.timestampOf(dueUnixMs - calendar.epochMs);
  const metadata = {
    name: `${cronJob.metadata.name}-${Math.floor(dueUnixMs / MINUTE_MS)}`,
    namespace: cronJob.metadata.namespace,
    labels: jobTemplate.metadata?.labels,
    annotations: {
      ...jobTemplate.metadata?.annotations,
      "batch.kubernetes.io/cronjob-scheduled-timestamp": lastScheduleTime,
    },
    ownerReferences: [ownedBy(cronJob)],
  };
  const job: Job = { apiVersion: "batch/v1", kind: "Job", metadata, spec: jobTemplate.spec };
  if (!world.store.get(refOf(job))) {
    for (const earlier of concurrencyPolicy === "Replace" ? running : []) {
      const refused = deleteJob(world, ref, earlier);
      if (refused) return refused;
    }
    const answer = createObject(world, job, NAME);
    if (!answer.admitted) {
      reportFailedCreate(world, ref, answer, `Error creating job: ${answer.message}`);
      return { what: "Its Job", refusal: answer };
    }
    world.report({ type: "Normal", reason: "SuccessfulCreate", object: ref, message: `Created job ${metadata.name}` });
  }
  world.write(withStatus(cronJob, { lastScheduleTime }), ref);
  return undefined;
}

function sync(world: World, cronJob: CronJob, ref: Ref): RefusedRequest | undefined {
  trimHistory(world, ref, cronJob);
  world.cancelTimer(NAME, ref);
  const { spec, status, metadata } = cronJob;
  if (spec.suspend || isTerminating(cronJob)) return undefined;
  const schedule = scheduleOf(spec);
  if (typeof schedule === "string") {
    const message = `${ref} never runs, because its schedule or time zone cannot be read: ${schedule}`;
    giveNotice(world, {
      kind: "unmodelled",
      id: `schedule/${metadata.name}`,
      object: ref,
      message,
      impact: { effect: "add", workload: ref },
    });
    return undefined;
  }

  const { epochMs } = world.wiring.calendar;
  const nowMs = epochMs + world.nowMs;
  const since = status?.lastScheduleTime ?? metadata.creationTimestamp;
  const sinceMs = since ? Date.parse(since) : epochMs;
  const dueMs = schedule.latest(sinceMs, nowMs);
  wakeAtOrNever(world, NAME, ref, schedule.after(dueMs ?? sinceMs) + LATENESS_MS - epochMs);
  if (dueMs === undefined || nowMs >= dueMs + (spec.startingDeadlineSeconds ?? Number.POSITIVE_INFINITY) * SECOND_MS)
    return undefined;
  return startJob(world, ref, cronJob, dueMs);
}

export const cronJobController: Component = {
  name: NAME,
  recurring: true,
  watches: {
    CronJob: wakeOnSpecChange(NAME),
    Job({ before, after, object }: Change<Job>, world) {
      const owner = ownerOfKind(object, "CronJob");
      if (!owner || !before || isJobFinished(before) || (after && !isJobFinished(after))) return;
      world.wake(NAME, owner);
    },
  },
  step: reconciler(NAME, sync),
};
