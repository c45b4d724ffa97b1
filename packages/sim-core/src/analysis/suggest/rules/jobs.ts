// Changes to Jobs and CronJobs.

import { conditionOf } from "../../../api/conditions.ts";
import { controllerRefOf, kindOfRef, nameOfRef, refOf } from "../../../api/ref.ts";
import type { CronJob, Job } from "../../../api/shapes/workloads.ts";
import { DEFAULT_BACKOFF_LIMIT } from "../../../controllers/job/job.ts";
import { type FullJob, isJobFinished } from "../../../controllers/job/job-state.ts";
import { countOf, groupBy } from "../../../support/collections.ts";
import type { JsonMap } from "../../../support/json.ts";
import { nested } from "../../../support/json.ts";
import { type ProposedChange, patching } from "../change.ts";
import { distinct, type Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";

/** Jobs that overlap use up the room or the quota. */
function overlapChanges(incident: Incident): ProposedChange[] {
  const worlds = new Set(incident.causes("NodeResourcesFit", "ResourceQuota").map(({ world }) => world));
  if (worlds.size > 0) worlds.add(incident.world);
  const overlapping = distinct(
    [...worlds].flatMap(({ store }) =>
      store
        .list<CronJob>("CronJob")
        .filter((cronJob) => countOf(store.childrenOf<Job>(refOf(cronJob), "Job"), (job) => !isJobFinished(job)) > 1),
    ),
  );
  return patching(
    `Let ${namesOf(overlapping)} run one Job at a time`,
    overlapping.map((cronJob) => ({ target: refOf(cronJob), merge: { spec: { concurrencyPolicy: "Forbid" } } })),
    "A scheduled Job is skipped while the last one still runs.",
  );
}

function retryChanges({ world: { store } }: Incident): ProposedChange[] {
  const gaveUp = store
    .list<FullJob>("Job")
    .filter((job) => conditionOf(job, "Failed")?.reason === "BackoffLimitExceeded");
  const byOwner = groupBy(gaveUp, (job) => controllerRefOf(job) ?? refOf(job));
  return [...byOwner].flatMap(([target, jobs]) => {
    const { backoffLimit = DEFAULT_BACKOFF_LIMIT, podFailurePolicy, template } = jobs[0]!.spec;
    const path = kindOfRef(target) === "CronJob" ? ["spec", "jobTemplate", "spec"] : ["spec"];
    const setting = (spec: JsonMap) => [{ target, merge: nested(path, spec) }];
    const ignoring = { action: "Ignore", onPodConditions: [{ type: "DisruptionTarget" }] };
    const raised = Math.max(DEFAULT_BACKOFF_LIMIT, 2 * backoffLimit);
    return [
      // The API allows a podFailurePolicy only where containers are not restarted.
      ...(template.spec.restartPolicy === "Never"
        ? patching(
            `Do not count the evicted pods of ${nameOfRef(target)} as failures`,
            setting({ podFailurePolicy: { rules: [ignoring, ...(podFailurePolicy?.rules ?? [])] } }),
          )
        : []),
      ...patching(
        `Raise the backoffLimit of ${nameOfRef(target)} from ${backoffLimit} to ${raised}`,
        setting({ backoffLimit: raised }),
        "Work that really fails is tried more often.",
      ),
    ];
  });
}

export const jobChanges = (incident: Incident): ProposedChange[] => [
  ...overlapChanges(incident),
  ...retryChanges(incident),
];
