// What a Job's spec and status say about it.
import { hasCondition } from "../../objects/conditions.ts";
import type { Job } from "../../objects/shapes/workloads.ts";

export const isJobFinished = (job: Job): boolean => hasCondition(job, "Complete") || hasCondition(job, "Failed");

/** Without `completions`, the first success ends the work: those that run may finish, and no more start. */
export function podsWanted(job: Job): number {
  const { parallelism = 1, completions, suspend } = job.spec;
  const { succeeded = 0, active = 0 } = job.status ?? {};
  if (suspend || isJobFinished(job)) return 0;
  if (completions === undefined) return succeeded > 0 ? Math.min(active, parallelism) : parallelism;
  return Math.max(0, Math.min(parallelism, completions - succeeded));
}
