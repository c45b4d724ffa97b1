// The least time that a pod's probes, init containers and hooks make it take to start and to stop.

import { commandSleepMs, hookSleepMs } from "../../api/pod/sleeps.ts";
import { isSidecar } from "../../api/pod/traits.ts";
import type { Container, PodSpec, Probe } from "../../api/shapes/pod.ts";
import { HOUR_MS, SECOND_MS } from "../../support/duration.ts";
import { memoByIdentity } from "../../support/memo.ts";

const DEFAULT_PERIOD_SECONDS = 10;
/** A manifest can ask for more time than a date can hold. */
const LONGEST_WAIT_MS = 10 * 365 * 24 * HOUR_MS;

const bounded = (spanMs: number) => (Number.isFinite(spanMs) ? Math.min(spanMs, LONGEST_WAIT_MS) : spanMs);

export interface EarliestStartup {
  runningMs: number;
  readyMs: number;
  /** Whether a probe stands between Running and Ready. */
  isProbed: boolean;
}

const AT_ONCE: EarliestStartup = { runningMs: 0, readyMs: 0, isProbed: false };

export const initialDelayMs = (probe: Probe | undefined): number => (probe?.initialDelaySeconds ?? 0) * SECOND_MS;

export const probePeriodMs = (probe: Probe): number =>
  Math.max(1, probe.periodSeconds || DEFAULT_PERIOD_SECONDS) * SECOND_MS;

/** From the first success to the last that `successThreshold` asks for. */
export const furtherSuccessesMs = (probe: Probe | undefined): number =>
  probe ? Math.max(0, (probe.successThreshold ?? 1) - 1) * probePeriodMs(probe) : 0;

/**
 * Both initial delays count from the container's launch, so they overlap. Nothing is probed before the postStart
 * hooks have returned, and readiness is not probed before the startup probe has passed.
 */
function probed({ startupProbe, readinessProbe }: Container, launchedMs: number, hooksDoneMs: number) {
  const startedMs = Math.max(hooksDoneMs, launchedMs + initialDelayMs(startupProbe));
  const firstSuccessMs = Math.max(startedMs, launchedMs + initialDelayMs(readinessProbe));
  return { startedMs, readyMs: firstSuccessMs + furtherSuccessesMs(readinessProbe) };
}

/** Each waits until the one before it has exited or, if that is a sidecar, has started. */
const initStartup = memoByIdentity((initContainers: Container[]): EarliestStartup => {
  let [runningMs, readyMs] = [0, 0];
  for (const container of initContainers) {
    if (isSidecar(container)) {
      const sidecar = probed(container, runningMs, runningMs + hookSleepMs(container, "postStart"));
      runningMs = sidecar.startedMs;
      readyMs = Math.max(readyMs, sidecar.readyMs);
    } else runningMs += commandSleepMs(container);
  }
  return { runningMs, readyMs, isProbed: initContainers.some((one) => isSidecar(one) && one.readinessProbe) };
});

/** Each waits only for the postStart hook of the one before it. */
const mainStartup = memoByIdentity((containers: Container[]): EarliestStartup => {
  const launchesMs = [0];
  for (const container of containers) launchesMs.push(launchesMs.at(-1)! + hookSleepMs(container, "postStart"));
  const runningMs = launchesMs.at(-1)!;
  return {
    runningMs,
    readyMs: Math.max(0, ...containers.map((container, at) => probed(container, launchesMs[at]!, runningMs).readyMs)),
    isProbed: containers.some(({ startupProbe, readinessProbe }) => startupProbe || readinessProbe),
  };
});

export function earliestStartupOf({ initContainers, containers }: PodSpec): EarliestStartup {
  const main = mainStartup(containers);
  const init = initContainers ? initStartup(initContainers) : AT_ONCE;
  return {
    runningMs: bounded(init.runningMs + main.runningMs),
    readyMs: bounded(Math.max(init.readyMs, init.runningMs + main.readyMs)),
    isProbed: init.isProbed || main.isProbed,
  };
}

export const longestSleepMs = memoByIdentity((containers: Container[]) =>
  bounded(Math.max(0, ...containers.map(commandSleepMs))),
);

const longestPreStopMs = (containers: Container[]) =>
  Math.max(0, ...containers.map((container) => hookSleepMs(container, "preStop")));
const mainPreStopMs = memoByIdentity(longestPreStopMs);
const sidecarPreStopMs = memoByIdentity((all: Container[]) => longestPreStopMs(all.filter(isSidecar)));

/** All hooks begin at once. It is only SIGTERM that a sidecar gets later than the other containers. */
export const preStopMs = ({ initContainers, containers }: PodSpec): number =>
  Math.max(mainPreStopMs(containers), initContainers ? sidecarPreStopMs(initContainers) : 0);
