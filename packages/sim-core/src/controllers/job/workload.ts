import { hasCondition } from "../../api/conditions.ts";
import { ownedBy, refOf } from "../../api/ref.ts";
import type { CronJob, Job } from "../../api/shapes/workloads.ts";
import { sumOf } from "../../support/collections.ts";
import { blankPod } from "../owned/pod-control.ts";
import type { WorkloadController } from "../workload-controller.ts";
import { cronJobController } from "./cron-job.ts";
import { jobController, jobExpiry } from "./job.ts";
import { jobTemplateOf } from "./job-pods.ts";
import { podsWanted } from "./job-state.ts";
export const jobs: WorkloadController<Job> = {
  components: [jobController, jobExpiry],
  desiredPods: (_, job) => podsWanted(job),
  updatedPods: ({ status }) => status?.active ?? 0,
  isRolledOut: (_, job) => hasCondition(job, "Complete"),
  firstOwnedObject: (job) => blankPod(job, jobTemplateOf(job)),
  requester: "job-controller",
};

export const cronJobs: WorkloadController<CronJob> = {
  components: [cronJobController],
  desiredPods: (store, cronJob) => sumOf(store.childrenOf<Job>(refOf(cronJob), "Job"), podsWanted),
  updatedPods: () => 0,
  isRolledOut: () => true,
  firstOwnedObject: (cronJob) => ({
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { ...cronJob.metadata, ownerReferences: [ownedBy(cronJob)] },
    spec: cronJob.spec.jobTemplate.spec,
  }),
  requester: "cronjob-controller",
};
