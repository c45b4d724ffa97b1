// A Deployment's status, and the progress deadline that hangs on it.
import type { Change, Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { sumOf } from "../../objects/collections.ts";
import { conditionOf, withCondition } from "../../objects/conditions.ts";
import { SECOND_MS } from "../../objects/duration.ts";
import { refOf } from "../../objects/ref.ts";
import type { Condition } from "../../objects/shapes/meta.ts";
import type { Deployment, ReplicaSet } from "../../objects/shapes/workloads.ts";
import { writeStatus } from "../owned/pod-control.ts";
import { fewestAvailableOf } from "./bounds.ts";
import { allOf, availableIn, type Generations, generationsOf, totalSize } from "./replica-sets.ts";

const DEADLINE = "progress-deadline";
const DEFAULT_DEADLINE_SECONDS = 600;
const NO_DEADLINE_SECONDS = 2 ** 31 - 1;
const FINISHED = "NewReplicaSetAvailable";
const TIMED_OUT = "ProgressDeadlineExceeded";

type Counts = ReturnType<typeof countsOf>;

export function countsOf(generations: Generations) {
  const sets = allOf(generations);
  const availableReplicas = sumOf(sets, availableIn);
  return {
    replicas: sumOf(sets, (set) => set.status?.replicas ?? 0),
    updatedReplicas: generations.current?.status?.replicas ?? 0,
    readyReplicas: sumOf(sets, (set) => set.status?.readyReplicas ?? 0),
    availableReplicas,
    unavailableReplicas: Math.max(0, totalSize(sets) - availableReplicas),
  };
}

export const isComplete = ({ spec }: Deployment, counts: Counts): boolean =>
  [counts.replicas, counts.updatedReplicas, counts.availableReplicas].every((count) => count === spec.replicas);

function hasAdvanced({ status }: Deployment, counts: Counts): boolean {
  const { replicas = 0, updatedReplicas = 0, readyReplicas = 0, availableReplicas = 0 } = status ?? {};
  return (
    counts.updatedReplicas > updatedReplicas ||
    counts.replicas - counts.updatedReplicas < replicas - updatedReplicas ||
    counts.readyReplicas > readyReplicas ||
    counts.availableReplicas > availableReplicas
  );
}

const subjectOf = (deployment: Deployment, current: ReplicaSet | undefined) =>
  current ? `ReplicaSet "${current.metadata.name}"` : `Deployment "${deployment.metadata.name}"`;

const progressing = (status: Condition["status"], reason: string, message: string): Condition => ({
  type: "Progressing",
  status,
  reason,
  message,
});

/** The next `Progressing` condition. Its time of last update is kept as the deadline's timer. */
function trackProgress(world: World, deployment: Deployment, current: ReplicaSet | undefined, counts: Counts) {
  const ref = refOf(deployment);
  const { paused, progressDeadlineSeconds = DEFAULT_DEADLINE_SECONDS } = deployment.spec;
  const last = conditionOf(deployment, "Progressing");
  const stopClock = (condition: Condition | undefined) => {
    world.cancelTimer(DEADLINE, ref);
    return condition;
  };
  const startClock = (condition: Condition, fromMs = world.nowMs - (world.nowMs % SECOND_MS)) => {
    world.wakeAt(DEADLINE, ref, fromMs + (progressDeadlineSeconds + 1) * SECOND_MS);
    return condition;
  };

  if (progressDeadlineSeconds === NO_DEADLINE_SECONDS) return stopClock(undefined);
  if (paused && last?.reason === TIMED_OUT) return last;
  if (paused) return stopClock(progressing("Unknown", "DeploymentPaused", "Deployment is paused"));
  if (last?.reason === FINISHED && counts.replicas === counts.updatedReplicas) return last;
  const subject = subjectOf(deployment, current);
  if (isComplete(deployment, counts)) {
    return stopClock(progressing("True", FINISHED, `${subject} has successfully progressed.`));
  }
  if (!last || last.reason === FINISHED || hasAdvanced(deployment, counts)) {
    return startClock(progressing("True", "ReplicaSetUpdated", `${subject} is progressing.`));
  }
  if (last.reason === "DeploymentPaused") {
    return startClock(progressing("Unknown", "DeploymentResumed", "Deployment is resumed"));
  }
  if (last.reason === TIMED_OUT || !last.lastUpdateTime) return last;
  // Only a condition from a dump has its time: the clock goes on from there.
  return startClock({ ...last, lastUpdateTime: undefined }, world.wiring.calendar.instantOf(last.lastUpdateTime));
}

function availability(deployment: Deployment, { availableReplicas }: Counts): Condition {
  const [status, reason, message] =
    availableReplicas >= fewestAvailableOf(deployment)
      ? (["True", "MinimumReplicasAvailable", "Deployment has minimum availability."] as const)
      : (["False", "MinimumReplicasUnavailable", "Deployment does not have minimum availability."] as const);
  return { type: "Available", status, reason, message };
}

export function updateStatus(world: World, deployment: Deployment, generations: Generations, isNewRevision: boolean) {
  const counts = countsOf(generations);
  const past = isNewRevision ? { ...deployment, status: undefined } : deployment;
  const conditions = [
    availability(deployment, counts),
    trackProgress(world, past, generations.current, counts),
    allOf(generations)
      .map((set) => conditionOf(set, "ReplicaFailure"))
      .findLast(Boolean),
  ];
  writeStatus(world, deployment, { ...counts, conditions: conditions.filter((condition) => condition !== undefined) });
}

/** Kubernetes only marks a Deployment that has passed its deadline; the rollout goes on. */
export const progressDeadline: Component = {
  name: DEADLINE,
  passive: true,
  immediate: true,
  watches: {
    Deployment({ ref, after }: Change<Deployment>, world) {
      if (!after) world.cancelTimer(DEADLINE, ref);
    },
  },
  step(ref, world) {
    const deployment = world.store.get<Deployment>(ref);
    if (!deployment) return;
    const message = `${subjectOf(deployment, generationsOf(world.store, deployment).current)} has timed out progressing.`;
    world.report({ type: "Note", reason: TIMED_OUT, object: ref, message });
    const conditions = withCondition(deployment.status?.conditions, progressing("False", TIMED_OUT, message));
    world.write({ ...deployment, status: { ...deployment.status, conditions } }, ref);
  },
};
