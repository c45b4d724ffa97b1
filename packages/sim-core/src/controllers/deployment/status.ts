// A Deployment's status, and the progress deadline that hangs on it.

import { conditionOf, withCondition } from "../../api/conditions.ts";
import { withStatus } from "../../api/edits.ts";
import { refOf } from "../../api/ref.ts";
import { withWholeStatus } from "../../api/revised.ts";
import type { Condition } from "../../api/shapes/meta.ts";
import type { Deployment, ReplicaSet } from "../../api/shapes/workloads.ts";
import type { Change, Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { deepFreeze } from "../../support/json.ts";
import { memoByValue } from "../../support/memo.ts";
import { writeStatus } from "../owned/pod-control.ts";
import { fewestAvailableOf } from "./bounds.ts";
import { availableIn, type Generations, generationsOf, sizeOf } from "./replica-sets.ts";

const DEADLINE = "progress-deadline";
export const DEFAULT_DEADLINE_SECONDS = 600;
export const NO_DEADLINE_SECONDS = 2 ** 31 - 1;
const FINISHED = "NewReplicaSetAvailable";
const TIMED_OUT = "ProgressDeadlineExceeded";

type Counts = ReturnType<typeof countsOf>;

export function countsOf(generations: Generations) {
  let size = 0;
  let replicas = 0;
  let readyReplicas = 0;
  let availableReplicas = 0;
  for (const set of generations.all) {
    size += sizeOf(set);
    replicas += set.status?.replicas ?? 0;
    readyReplicas += set.status?.readyReplicas ?? 0;
    availableReplicas += availableIn(set);
  }
  const updatedReplicas = generations.current?.status?.replicas ?? 0;
  const unavailableReplicas = Math.max(0, size - availableReplicas);
  return { replicas, updatedReplicas, readyReplicas, availableReplicas, unavailableReplicas };
}

export const isComplete = ({ spec: { replicas } }: Deployment, counts: Counts): boolean =>
  counts.replicas === replicas && counts.updatedReplicas === replicas && counts.availableReplicas === replicas;

function hasAdvanced({ status }: Deployment, counts: Counts): boolean {
  const { replicas = 0, updatedReplicas = 0, readyReplicas = 0, availableReplicas = 0 } = status ?? {};
  return (
    counts.updatedReplicas > updatedReplicas ||
    counts.replicas - counts.updatedReplicas < replicas - updatedReplicas ||
    counts.readyReplicas > readyReplicas ||
    counts.availableReplicas > availableReplicas
  );
}

const setNamed = memoByValue((name: string) => `ReplicaSet "${name}"`);

const subjectOf = (deployment: Deployment, current: ReplicaSet | undefined) =>
  current ? setNamed(current.metadata.name) : `Deployment "${deployment.metadata.name}"`;

const progressing = (status: Condition["status"], reason: string, message: string): Condition => ({
  type: "Progressing",
  status,
  reason,
  message,
});

/** The same frozen condition each time, which then needs neither comparing nor freezing. */
const onItsWay = memoByValue((subject: string) =>
  deepFreeze(progressing("True", "ReplicaSetUpdated", `${subject} is progressing.`)),
);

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
  if (isComplete(deployment, counts)) {
    return stopClock(progressing("True", FINISHED, `${subjectOf(deployment, current)} has successfully progressed.`));
  }
  if (!last || last.reason === FINISHED || hasAdvanced(deployment, counts)) {
    return startClock(onItsWay(subjectOf(deployment, current)));
  }
  if (last.reason === "DeploymentPaused") {
    return startClock(progressing("Unknown", "DeploymentResumed", "Deployment is resumed"));
  }
  if (last.reason === TIMED_OUT || !last.lastUpdateTime) return last;
  // Only a condition from a dump has its time: the clock goes on from there.
  return startClock({ ...last, lastUpdateTime: undefined }, world.wiring.calendar.instantOf(last.lastUpdateTime));
}

const AVAILABLE = deepFreeze<Condition>({
  type: "Available",
  status: "True",
  reason: "MinimumReplicasAvailable",
  message: "Deployment has minimum availability.",
});
const UNAVAILABLE = deepFreeze<Condition>({
  type: "Available",
  status: "False",
  reason: "MinimumReplicasUnavailable",
  message: "Deployment does not have minimum availability.",
});

const failureOf = (set: ReplicaSet) => conditionOf(set, "ReplicaFailure");

export function updateStatus(world: World, deployment: Deployment, generations: Generations, isNewRevision: boolean) {
  const counts = countsOf(generations);
  const { replicas, updatedReplicas, readyReplicas, availableReplicas, unavailableReplicas } = counts;
  const past = isNewRevision ? withWholeStatus(deployment, undefined) : deployment;
  const availability = availableReplicas >= fewestAvailableOf(deployment) ? AVAILABLE : UNAVAILABLE;
  const progress = trackProgress(world, past, generations.current, counts);
  const conditions = progress ? [availability, progress] : [availability];
  const failing = generations.all.findLast(failureOf);
  if (failing) conditions.push(failureOf(failing)!);
  const status = { replicas, updatedReplicas, readyReplicas, availableReplicas, unavailableReplicas, conditions };
  writeStatus(world, deployment, status);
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
    world.write(withStatus(deployment, { conditions }), ref);
  },
};
