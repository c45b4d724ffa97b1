// The longest that pods may take to start and to stop.

import type { Ref } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { chooseShutdownMs, chooseStartupMs, startupOf } from "../../../controllers/kubelet/behaviour.ts";
import { observedStartups } from "../../../controllers/kubelet/observed-startups.ts";
import type { Chooser } from "../../../engine/choices/chooser.ts";
import type { Prepared } from "../../../simulation/prepared.ts";
import { exactly } from "../../../support/time-range.ts";

export const AT_THE_START = exactly(0);

export interface PodTimes {
  startMs: number;
  stopMs: number;
}

export type Slowest = (workload: Ref, pods: readonly Pod[]) => PodTimes;

export const longest = (spansMs: readonly number[]): number => spansMs.reduce((a, b) => Math.max(a, b), 0);

/** The end of each range that the input states. With `triesDelays`, also the most that a sample adds where it has none. */
export function slowestIn({ scenario: { settings, seed }, existing }: Prepared, triesDelays: boolean): Slowest {
  const observed = observedStartups(existing);
  const last: Chooser = { noiseSeed: seed, triesDelays, choose: ({ count }) => count - 1 };
  const startMsOf = (pod: Pod, observedMs?: number) =>
    startupOf(pod, settings, observedMs, chooseStartupMs(last, pod, settings, observedMs)).readyMs;
  return (workload, pods) => ({
    startMs: longest(pods.map((pod) => startMsOf(pod, observed.get(workload)))),
    stopMs: longest(pods.map((pod) => chooseShutdownMs(last, pod, settings))),
  });
}
