// How a pod's containers behave in time, from its annotations and the settings.

import { parseDuration, SECOND_MS } from "../../objects/duration.ts";
import { memoByIdentity } from "../../objects/memo.ts";
import { controllerOf } from "../../objects/ref.ts";
import type { Container, Pod } from "../../objects/shapes/pod.ts";
import {
  DEFAULT_GRACE_SECONDS,
  RUN_FOR_ANNOTATION,
  SHUTDOWN_ANNOTATION,
  STARTUP_ANNOTATION,
} from "../../objects/well-known.ts";
import type { ClusterSettings } from "../settings.ts";

const EXIT_CODE_ANNOTATION = "simsched/exit-code";
export const ASSUMED_JOB_RUN_MS = 60 * SECOND_MS;

/** Of a slow start, this much at most passes before the containers run and can be probed. */
const LONGEST_CONTAINER_START_MS = 5 * SECOND_MS;

function annotatedMs({ metadata: { annotations } }: Pod, key: string): number | undefined {
  const text = annotations?.[key];
  return text === undefined ? undefined : parseDuration(text);
}

export const isNeverReady = (pod: Pod): boolean => pod.metadata.annotations?.[STARTUP_ANNOTATION] === "never";

export const exitCodeOf = (pod: Pod): number => Number(pod.metadata.annotations?.[EXIT_CODE_ANNOTATION] ?? 0);

/** From the start of a pod until it is Ready; infinite if it never is. */
export const readyAfterMs = (pod: Pod, settings: ClusterSettings): number =>
  isNeverReady(pod) ? Number.POSITIVE_INFINITY : (annotatedMs(pod, STARTUP_ANNOTATION) ?? settings.podStartup);

const isProbed = memoByIdentity((containers: Container[]) => containers.some(({ readinessProbe }) => readinessProbe));

/** From the start of a pod until it is Running. Without a readiness probe, a pod is Ready as soon as it runs. */
export function runningAfterMs(pod: Pod, settings: ClusterSettings): number {
  const readyMs = readyAfterMs(pod, settings);
  if (Number.isFinite(readyMs) && !isProbed(pod.spec.containers)) return readyMs;
  return Math.min(readyMs, settings.podStartup, LONGEST_CONTAINER_START_MS);
}

export const graceMs = ({ metadata, spec }: Pod): number =>
  (metadata.deletionGracePeriodSeconds ?? spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) * SECOND_MS;

export const shutdownMs = (pod: Pod, settings: ClusterSettings): number =>
  Math.min(annotatedMs(pod, SHUTDOWN_ANNOTATION) ?? settings.podShutdown, graceMs(pod));

/** From Ready until the containers exit, if the input says. */
export const statedRunMs = (pod: Pod, settings: ClusterSettings): number | undefined =>
  annotatedMs(pod, RUN_FOR_ANNOTATION) ?? (isJobPod(pod) ? settings.jobRunTime : undefined);

export const isJobPod = (pod: Pod): boolean => pod.spec.restartPolicy !== "Always" && controllerOf(pod)?.kind === "Job";

/** Whether the kubelet starts the containers again when they exit. */
export const restartsOnExit = (pod: Pod): boolean =>
  (pod.spec.restartPolicy ?? "Always") === "Always" ||
  (pod.spec.restartPolicy === "OnFailure" && exitCodeOf(pod) !== 0);
