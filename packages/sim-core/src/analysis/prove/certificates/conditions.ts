// The conditions of a certificate, by name. Each has a scenario in `conditions.test.ts` that only it stops.

export const CONDITIONS = [
  // The cluster.
  "user-code",
  "component",
  "kind",
  "scheduler-profile",
  "node-health",
  "at-rest",
  "unfinished-job",
  // The timeline.
  "action",
  "repeats",
  "one-change",
  "one-drain",
  "upgrade-alone",
  "drain-timeout",
  "what-changes",
  // The trial runs.
  "trial-run",
  "bystanders",
  // The workloads that move.
  "workload-kind",
  "steady",
  "rollout",
  "pod-autoscaler",
  "pod-field",
  "pod-lifetime",
  "volume",
  "place-selector",
  "cordon",
  "surge",
  "outage",
  // Admission.
  "webhook-timing",
  "webhook",
  "background-policy",
  "policy-order",
  "volatile-policy",
  "reviewing-policy",
  "quota",
  // The counting.
  "one-budget",
  "budget",
  "wide-anti-affinity",
  "room",
  "scale-down",
  "uncordon",
  "run-limit",
  // One expectation.
  "check",
  "window",
  "target",
  "unmodelled",
  "overlap",
  "bound",
] as const;

export type Condition = (typeof CONDITIONS)[number];

/** A condition that is not met. That says nothing against the change: only that this argument does not cover it. */
export class Unmet extends Error {
  readonly condition: Condition;

  constructor(condition: Condition, message: string) {
    super(message);
    this.condition = condition;
  }
}

export function demand(condition: Condition, isMet: unknown, otherwise: string): asserts isMet {
  if (!isMet) throw new Unmet(condition, otherwise);
}

/** Met when nothing was found. */
export function forbid<Found>(condition: Condition, found: Found | undefined, why: (found: Found) => string): void {
  if (found !== undefined) throw new Unmet(condition, why(found));
}

export function orUnmet<Result>(argue: () => Result): Result | Unmet {
  try {
    return argue();
  } catch (error) {
    if (error instanceof Unmet) return error;
    throw error;
  }
}
