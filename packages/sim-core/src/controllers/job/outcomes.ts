// Each pod of a Job is counted once as it ends, whether or not it is still there later. Kubernetes uses finalizers for that.

import { conditionOf } from "../../api/conditions.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { MINUTE_MS, SECOND_MS } from "../../support/duration.ts";
import { exitCodeOf } from "../kubelet/behaviour.ts";
import { addIndex, indexOf } from "./indexes.ts";
import type { FailureRule, FullJob } from "./job-state.ts";

const FIRST_BACKOFF_MS = 10 * SECOND_MS;
const LONGEST_BACKOFF_MS = 10 * MINUTE_MS;
const KILLED_EXIT_CODE = 137;

export interface Outcomes {
  succeeded: number;
  failed: number;
  completedIndexes?: string;
  /** Since the last success. */
  backoff?: { failures: number; endsAtMs: number };
  /** Set once a rule of the pod failure policy has failed the Job. */
  verdict?: { message: string };
}

const outcomes = new Table<Outcomes>("job-outcomes", { followsObject: true });

export function outcomesOf(world: World, job: FullJob): Outcomes {
  const { succeeded = 0, failed = 0, completedIndexes } = job.status ?? {};
  return outcomes.get(world, refOf(job)) ?? { succeeded, failed, completedIndexes };
}

/** What about the pod the rule matches, in Kubernetes' words. */
function matchOf({ onExitCodes, onPodConditions }: FailureRule, pod: Pod): string | undefined {
  const name = `${pod.metadata.namespace}/${pod.metadata.name}`;
  const met = onPodConditions?.find(({ type, status = "True" }) => conditionOf(pod, type)?.status === status);
  if (met) return `Pod ${name} has condition ${met.type}`;
  if (!onExitCodes || pod.status.phase === "Pending") return undefined;
  const code = (pod.status.phase === "Failed" && exitCodeOf(pod)) || KILLED_EXIT_CODE;
  if (onExitCodes.values.includes(code) !== (onExitCodes.operator === "In")) return undefined;
  return `Container ${pod.spec.containers[0]!.name} for pod ${name} failed with exit code ${code}`;
}

function afterFailure(world: World, job: FullJob, last: Outcomes, pod: Pod): Outcomes {
  const rules = job.spec.podFailurePolicy?.rules ?? [];
  const index = rules.findIndex((rule) => matchOf(rule, pod));
  const rule = rules[index];
  const failures = (last.backoff?.failures ?? 0) + 1;
  const endsAtMs = world.nowMs + Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), LONGEST_BACKOFF_MS);
  const next = { ...last, failed: last.failed + (rule?.action === "Ignore" ? 0 : 1), backoff: { failures, endsAtMs } };
  if (rule?.action !== "FailJob") return next;
  return {
    ...next,
    verdict: last.verdict ?? { message: `${matchOf(rule, pod)} matching FailJob rule at index ${index}` },
  };
}

export function countOutcome(world: World, ref: Ref, job: FullJob, pod: Pod): void {
  const last = outcomesOf(world, job);
  if (pod.status.phase !== "Succeeded") outcomes.set(world, ref, afterFailure(world, job, last, pod));
  else {
    const completedIndexes =
      job.spec.completionMode === "Indexed" ? addIndex(last.completedIndexes, indexOf(pod)) : undefined;
    outcomes.set(world, ref, { ...last, succeeded: last.succeeded + 1, completedIndexes, backoff: undefined });
  }
}
