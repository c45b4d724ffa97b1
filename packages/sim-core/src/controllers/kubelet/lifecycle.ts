// A pod's life on its node. It has one timer, and the state that the pod is in says what is due when that fires.

import { conditionOf, isReady } from "../../api/conditions.ts";
import { withStatus } from "../../api/edits.ts";
import { isFinished, isTerminating } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import { controllerRefOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { RUN_FOR_ANNOTATION } from "../../api/well-known.ts";
import { deletionRefusal, finishDeletion, markStopped } from "../../engine/api.ts";
import { chooseTime } from "../../engine/choices/times.ts";
import { giveNotice } from "../../engine/notices.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { every, liftRefusal, standRefused } from "../../engine/refused-requests.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration, MINUTE_MS, SECOND_MS } from "../../support/duration.ts";
import type { ClusterSettings } from "../settings.ts";
import {
  chooseShutdownMs,
  chooseStartupMs,
  exitCodeOf,
  graceMs,
  isJobPod,
  restartsOnExit,
  type Startup,
  startupOf,
  statedRunTime,
  usualRunMs,
} from "./behaviour.ts";
import { type FailingStarts, startFailureOf } from "./failing-starts.ts";
import { awaitMissingObjects } from "./missing-objects.ts";
import { writePodStatus, writeRunningAndReady } from "./pod-status.ts";
import { startProbing } from "./probes.ts";
import { type ReadinessGates, unpassedGatesOf } from "./readiness-gates.ts";

export const KUBELET = "kubelet";
export const POD_DEADLINE = "pod-deadline";

/** Running and on their way to Ready, unlike those that the input shows not Ready for reasons unknown. */
const warmingUp = new Table<true>("warming-up", { followsObject: true });
/** Only for pods that chance has given more than their least time. */
const startupTimes = new Table<number>("startup-times", { followsObject: true });
const runTimes = new Table<number>("run-times", { followsObject: true });

const STATUS_SYNC_MS = 10 * SECOND_MS;
const FIRST_BACKOFF_MS = 10 * SECOND_MS;
const LONGEST_BACKOFF_MS = 5 * MINUTE_MS;
/** A container that has run for longer starts again at once. */
const BACKOFF_RESET_MS = 10 * MINUTE_MS;

/** What a dump shows of how each workload's pods start. */
export interface StartEvidence {
  observedStartups: ReadonlyMap<Ref, number>;
  gates: ReadinessGates;
  failingStarts: FailingStarts;
}

export class PodLifecycle {
  readonly #settings: ClusterSettings;
  readonly #evidence: StartEvidence;

  constructor(settings: ClusterSettings, evidence: StartEvidence) {
    this.#settings = settings;
    this.#evidence = evidence;
  }

  /** The pod is admitted and has its volumes. */
  start(world: World, ref: Ref, pod: Pod): void {
    if (startFailureOf(pod) || awaitMissingObjects(world, ref, pod)) return;
    this.#evidence.gates.doubt(world, pod);
    const { runningMs } = this.#chooseStartup(world, ref, pod);
    if (Number.isFinite(runningMs)) world.wakeAt(KUBELET, ref, world.nowMs + runningMs);
  }

  /** The containers of a Running pod start anew, since its node was down. */
  restart(world: World, ref: Ref, pod: Pod): void {
    if (!awaitMissingObjects(world, ref, pod)) this.#warmUp(world, ref, this.#chooseStartup(world, ref, pod).readyMs);
  }

  /** A pod in a dump may have been deleted some time ago. */
  stop(world: World, ref: Ref, pod: Pod): void {
    const killedAtMs = world.wiring.calendar.instantOf(pod.metadata.deletionTimestamp!);
    const deletedAtMs = killedAtMs - graceMs(pod);
    const sinceMs = world.nowMs - deletedAtMs < SECOND_MS ? world.nowMs : deletedAtMs;
    world.wakeAt(
      KUBELET,
      ref,
      isFinished(pod) ? world.nowMs : sinceMs + chooseShutdownMs(world.chooser, pod, this.#settings),
    );
  }

  /** Takes up a Running pod, at the start of the run or when its node comes back. */
  carryOn(world: World, ref: Ref, pod: Pod, isAfterOutage: boolean): void {
    const ready = conditionOf(pod, "Ready");
    if (ready?.status === "True") {
      const since = ready.lastTransitionTime ?? pod.status.startTime;
      this.#scheduleExit(world, ref, pod, since);
    } else if (
      isAfterOutage &&
      (warmingUp.get(world, ref) || (ready?.reason !== "ContainersNotReady" && !isHeldByGate(pod)))
    ) {
      this.restart(world, ref, pod);
    } else if (isAfterOutage && playsRestarts(world, pod)) world.wakeAt(KUBELET, ref, world.nowMs);
  }

  watchDeadline(world: World, ref: Ref, { spec, status }: Pod): void {
    if (spec.activeDeadlineSeconds === undefined) return;
    const startedAtMs = status.startTime ? world.wiring.calendar.instantOf(status.startTime) : world.nowMs;
    world.wakeAt(POD_DEADLINE, ref, startedAtMs + spec.activeDeadlineSeconds * SECOND_MS);
  }

  /** The pod's timer has fired. */
  advance(world: World, ref: Ref, pod: Pod): void {
    if (isTerminating(pod)) remove(world, ref, pod);
    else if (isFinished(pod)) return;
    else if (pod.status.phase === "Pending") this.#run(world, ref, pod);
    else if (isReady(pod)) this.#exit(world, ref, pod);
    else if (!warmingUp.get(world, ref)) this.#run(world, ref, restarted(pod));
    else {
      warmingUp.delete(world, ref);
      this.#scheduleExit(world, ref, writePodStatus(world, ref, pod, { phase: "Running" }));
    }
  }

  #observedMs(world: World, pod: Pod): number | undefined {
    const { observedStartups } = this.#evidence;
    // No step moves a pod to another workload, so reading its owners is no conflict.
    const workload = observedStartups.size > 0 ? world.withoutFootprint(() => workloadOf(world.store, pod)) : "";
    return observedStartups.get(workload);
  }

  #chooseStartup(world: World, ref: Ref, pod: Pod): Startup {
    const chosenMs = chooseStartupMs(world.chooser, pod, this.#settings, this.#observedMs(world, pod));
    if (chosenMs === undefined) startupTimes.delete(world, ref);
    else startupTimes.set(world, ref, chosenMs);
    return this.#startupOf(world, ref, pod);
  }

  #startupOf(world: World, ref: Ref, pod: Pod): Startup {
    const startup = startupOf(pod, this.#settings, this.#observedMs(world, pod), startupTimes.get(world, ref));
    return this.#evidence.failingStarts.applyTo(world, pod)
      ? { ...startup, readyMs: Number.POSITIVE_INFINITY }
      : startup;
  }

  #run(world: World, ref: Ref, pod: Pod): void {
    const startup = this.#startupOf(world, ref, pod);
    const { runningMs, readyMs } = startup;
    const startTime = pod.status.startTime ?? world.wiring.calendar.timestampOf(world.nowMs - runningMs);
    if (readyMs === runningMs) {
      this.#scheduleExit(world, ref, writeRunningAndReady(world, ref, pod, startTime));
      return;
    }
    writePodStatus(world, ref, pod, { phase: "Running", startTime }, "ContainersNotReady");
    this.#warmUp(world, ref, readyMs - runningMs);
    startProbing(world, ref, pod, startup);
  }

  #warmUp(world: World, ref: Ref, forMs: number): void {
    if (!Number.isFinite(forMs)) return;
    warmingUp.set(world, ref, true);
    world.wakeAt(KUBELET, ref, world.nowMs + forMs);
  }

  #scheduleExit(world: World, ref: Ref, pod: Pod, readySince?: string): void {
    const stated = statedRunTime(pod, this.#settings);
    const runMs = stated
      ? (runTimes.get(world, ref) ?? chooseTime(world.chooser, "run", ref, stated))
      : assumedRunMs(world, pod);
    if (runMs === undefined) return;
    if (stated && runMs > stated.leastMs) runTimes.set(world, ref, runMs);
    world.wakeAt(KUBELET, ref, (readySince ? world.wiring.calendar.instantOf(readySince) : world.nowMs) + runMs);
  }

  #exit(world: World, ref: Ref, pod: Pod): void {
    const succeeded = exitCodeOf(pod) === 0;
    if (!restartsOnExit(pod)) {
      const phase = succeeded ? "Succeeded" : "Failed";
      writePodStatus(world, ref, pod, { phase }, succeeded ? "PodCompleted" : "PodFailed");
    } else {
      const delayMs = playsRestarts(world, pod) ? this.#backoffMs(world, ref, pod) : undefined;
      if (delayMs !== 0) reportBackOff(world, ref, pod);
      writePodStatus(world, ref, pod, {}, "ContainersNotReady");
      if (delayMs !== undefined) world.wakeAt(KUBELET, ref, world.nowMs + delayMs);
    }
  }

  #backoffMs(world: World, ref: Ref, pod: Pod): number {
    const restarts = pod.status.containerStatuses?.[0]?.restartCount ?? 0;
    const runMs = runTimes.get(world, ref) ?? statedRunTime(pod, this.#settings)?.leastMs ?? 0;
    if (restarts === 0 || runMs > BACKOFF_RESET_MS) return 0;
    return Math.min(FIRST_BACKOFF_MS * 2 ** (restarts - 1), LONGEST_BACKOFF_MS);
  }
}

/** Once its containers have stopped, the kubelet deletes the pod for good, in a request of its own. */
function remove(world: World, ref: Ref, pod: Pod): void {
  const refusal = deletionRefusal(world, ref, { requester: `system:node:${pod.spec.nodeName}`, gracePeriodSeconds: 0 });
  if (refusal) {
    markStopped(world, pod);
    standRefused(world, KUBELET, ref, { what: `The kubelet's deletion of ${ref}`, refusal }, every(STATUS_SYNC_MS));
  } else {
    liftRefusal(world, KUBELET, ref);
    finishDeletion(world, ref);
  }
}

/**
 * Restarts are played only where they bring a Job to its `backoffLimit`. Other containers that keep exiting spend
 * nearly all their time in back-off, so their pod is left not Ready.
 */
const playsRestarts = (world: World, pod: Pod): boolean =>
  isJobPod(pod) && restartsOnExit(pod) && world.store.get(controllerRefOf(pod) ?? "") !== undefined;

/** Only a dump shows this, since the pods that a run starts pass their gates. */
export function isHeldByGate(pod: Pod): boolean {
  const { status, reason } = conditionOf(pod, "Ready") ?? {};
  return (
    status !== "True" && reason !== "NodeNotReady" && reason !== "ContainersNotReady" && unpassedGatesOf(pod).length > 0
  );
}

/** The first container is the one that fails. */
function restarted(pod: Pod): Pod {
  const [first = { name: pod.spec.containers[0]!.name }, ...others] = pod.status.containerStatuses ?? [];
  const containerStatuses = [{ ...first, restartCount: (first.restartCount ?? 0) + 1 }, ...others];
  return withStatus(pod, { containerStatuses });
}

function assumedRunMs(world: World, pod: Pod): number | undefined {
  const runMs = usualRunMs(pod);
  if (!isJobPod(pod) || !Number.isFinite(runMs)) return undefined;
  const workload = workloadOf(world.store, pod);
  giveNotice(world, {
    kind: "assumption",
    id: `run-time/${workload}`,
    object: workload,
    message: `The pods of ${workload} are assumed to succeed after ${formatDuration(runMs)}. Set the annotation ${RUN_FOR_ANNOTATION} on the pod template, or settings.jobRunTime.`,
  });
  return runMs;
}

function reportBackOff(world: World, ref: Ref, pod: Pod): void {
  const { name, namespace } = pod.metadata;
  const message = `Back-off restarting failed container ${pod.spec.containers[0]!.name} in pod ${name}_${namespace}`;
  world.cause = world.report({ type: "Warning", reason: "BackOff", object: ref, message });
}
