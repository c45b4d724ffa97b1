// How a pod's containers behave in time, from its annotations, its manifest and the settings.

import { runsAsHook } from "../../api/hooks.ts";
import { controllerOf, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import {
  DEFAULT_GRACE_SECONDS,
  RUN_FOR_ANNOTATION,
  SHUTDOWN_ANNOTATION,
  STARTUP_ANNOTATION,
} from "../../api/well-known.ts";
import type { Chooser } from "../../engine/choices/chooser.ts";
import { chooseDelayed, chooseTime } from "../../engine/choices/times.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { parseTimeRange, type TimeRange } from "../../support/time-range.ts";
import { type ClusterSettings, DEFAULT_SHUTDOWN_MS, DEFAULT_STARTUP_MS, LONGEST_START_DELAY_MS } from "../settings.ts";
import { earliestStartupOf, longestSleepMs, preStopMs } from "./manifest-timings.ts";

const EXIT_CODE_ANNOTATION = "simsched/exit-code";
const ASSUMED_JOB_RUN_MS = 60 * SECOND_MS;

/** Of a slow start, this much at most passes before the containers run and can be probed. */
const LONGEST_CONTAINER_START_MS = 5 * SECOND_MS;
/** The kubelet waits this long between SIGTERM and SIGKILL, even if a hook has used up the grace period. */
const LEAST_GRACE_AFTER_HOOK_MS = 2 * SECOND_MS;

function annotated({ metadata: { annotations } }: Pod, key: string): TimeRange | undefined {
  const text = annotations?.[key];
  return text === undefined ? undefined : parseTimeRange(text);
}

export const isNeverReady = (pod: Pod): boolean => pod.metadata.annotations?.[STARTUP_ANNOTATION] === "never";

export const exitCodeOf = (pod: Pod): number => Number(pod.metadata.annotations?.[EXIT_CODE_ANNOTATION] ?? 0);

/** Counted from when a pod has its node and volumes; infinite for what never happens. */
export interface Startup {
  runningMs: number;
  readyMs: number;
}

const usualStartupMs = ({ podStartup }: ClusterSettings, observedMs?: number) =>
  podStartup?.leastMs ?? observedMs ?? DEFAULT_STARTUP_MS;

/** This pod's own start-up time, if that is not the usual one. `observedMs` is what its workload's pods took in a dump. */
export function chooseStartupMs(
  chooser: Chooser,
  pod: Pod,
  settings: ClusterSettings,
  observedMs?: number,
): number | undefined {
  if (isNeverReady(pod)) return undefined;
  const stated = annotated(pod, STARTUP_ANNOTATION) ?? settings.podStartup;
  const impliedMs = earliestStartupOf(pod.spec).readyMs;
  const range = stated ?? {
    leastMs: Math.max(impliedMs, usualStartupMs(settings, observedMs)),
    mostMs: Math.max(impliedMs, observedMs ?? 0) + LONGEST_START_DELAY_MS,
  };
  const chosenMs = (stated ? chooseTime : chooseDelayed)(chooser, "start", refOf(pod), range);
  return chosenMs > range.leastMs ? chosenMs : undefined;
}

/** Without a probe, a pod is Ready as soon as it runs. */
export function startupOf(pod: Pod, settings: ClusterSettings, observedMs?: number, chosenMs?: number): Startup {
  const earliest = earliestStartupOf(pod.spec);
  const usualMs = usualStartupMs(settings, observedMs);
  const ownMs = chosenMs ?? annotated(pod, STARTUP_ANNOTATION)?.leastMs;
  const statedMs = isNeverReady(pod) ? Number.POSITIVE_INFINITY : (ownMs ?? usualMs);
  const readyMs = Math.max(statedMs, earliest.readyMs);
  if (Number.isFinite(readyMs) && !earliest.isProbed) return { runningMs: readyMs, readyMs };
  return { runningMs: Math.max(earliest.runningMs, Math.min(statedMs, usualMs, LONGEST_CONTAINER_START_MS)), readyMs };
}

export const graceMs = ({ metadata, spec }: Pod): number =>
  (metadata.deletionGracePeriodSeconds ?? spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) * SECOND_MS;

/** From deleted to gone: the preStop hooks of containers that run, and then the time that those take to exit. */
export function chooseShutdownMs(chooser: Chooser, pod: Pod, settings: ClusterSettings): number {
  const allowedMs = graceMs(pod);
  const hookMs = pod.status.phase === "Pending" ? 0 : Math.min(preStopMs(pod.spec), allowedMs);
  const leftMs = hookMs === 0 ? allowedMs : Math.max(allowedMs - hookMs, LEAST_GRACE_AFTER_HOOK_MS);
  const stated = annotated(pod, SHUTDOWN_ANNOTATION) ?? settings.podShutdown;
  const { leastMs, mostMs } = stated ?? { leastMs: DEFAULT_SHUTDOWN_MS, mostMs: leftMs };
  const range = { leastMs: Math.min(leastMs, leftMs), mostMs: Math.min(mostMs, leftMs) };
  return hookMs + (stated ? chooseTime : chooseDelayed)(chooser, "stop", refOf(pod), range);
}

/** From Ready until the containers exit, if the input says. */
export const statedRunTime = (pod: Pod, settings: ClusterSettings): TimeRange | undefined =>
  annotated(pod, RUN_FOR_ANNOTATION) ?? (isJobPod(pod) ? settings.jobRunTime : undefined);

/** Of a Job's pod whose run time the input does not state. It takes at least as long as its commands sleep. */
export const usualRunMs = ({ spec }: Pod): number => Math.max(ASSUMED_JOB_RUN_MS, longestSleepMs(spec.containers));

/** A pod that is a hook does the work of a Job. */
export const isJobPod = (pod: Pod): boolean =>
  pod.spec.restartPolicy !== "Always" && (controllerOf(pod)?.kind === "Job" || runsAsHook(pod));

/** Whether the kubelet starts the containers again when they exit. */
export const restartsOnExit = (pod: Pod): boolean =>
  (pod.spec.restartPolicy ?? "Always") === "Always" ||
  (pod.spec.restartPolicy === "OnFailure" && exitCodeOf(pod) !== 0);
