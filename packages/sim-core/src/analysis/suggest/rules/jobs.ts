// A change to CronJobs whose Jobs overlap, and so use up the room or the quota.

import { refOf } from "../../../api/ref.ts";
import type { CronJob, Job } from "../../../api/shapes/workloads.ts";
import { isJobFinished } from "../../../controllers/job/job-state.ts";
import { countOf } from "../../../support/collections.ts";
import { type ProposedChange, patching } from "../change.ts";
import { distinct, type Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";

export function overlapChanges(incident: Incident): ProposedChange[] {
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
