// What a Job's spec and status say about it.
import { hasCondition } from "../../api/conditions.ts";
import type { Job } from "../../api/shapes/workloads.ts";

export interface FailureRule {
  action: "FailJob" | "FailIndex" | "Ignore" | "Count";
  onExitCodes?: { operator: "In" | "NotIn"; values: number[] };
  onPodConditions?: { type: string; status?: string }[];
}

/** With the fields that only its own controller reads. */
export type FullJob = Job & {
  spec: {
    podFailurePolicy?: { rules?: FailureRule[] };
    podReplacementPolicy?: "TerminatingOrFailed" | "Failed";
    managedBy?: string;
    backoffLimitPerIndex?: number;
    successPolicy?: unknown;
  };
  status?: { completedIndexes?: string };
};

export const isJobFinished = (job: Job): boolean => hasCondition(job, "Complete") || hasCondition(job, "Failed");

/** Whether a terminating pod is replaced, and counts as failed, only once it has stopped. */
export const waitsForTermination = ({ spec }: FullJob): boolean =>
  spec.podReplacementPolicy === "Failed" || spec.podFailurePolicy !== undefined;

/** Without `completions`, the first success ends the work: those that run may finish, and no more start. */
export function podsWanted(job: Job): number {
  const { parallelism = 1, completions, suspend } = job.spec;
  const { succeeded = 0, active = 0 } = job.status ?? {};
  if (suspend || isJobFinished(job) || hasCondition(job, "FailureTarget")) return 0;
  if (completions === undefined) return succeeded > 0 ? Math.min(active, parallelism) : parallelism;
  return Math.max(0, Math.min(parallelism, completions - succeeded));
}
