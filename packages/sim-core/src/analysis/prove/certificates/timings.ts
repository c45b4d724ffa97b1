// The longest that pods may take to start and to stop, and when the timeline's entries may fall.

import type { Ref } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { shutdownMs, startupOf } from "../../../controllers/kubelet/behaviour.ts";
import { observedStartups } from "../../../controllers/kubelet/observed-startups.ts";
import type { TimelineEntry } from "../../../scenario/scenario.ts";
import type { Prepared } from "../../../simulation/prepared.ts";

export interface Span {
  leastMs: number;
  mostMs: number;
}

export const AT_THE_START: Span = { leastMs: 0, mostMs: 0 };

export const spanOf = ({ atMs }: TimelineEntry): Span => ({ leastMs: atMs, mostMs: atMs });

export interface PodTimes {
  startMs: number;
  stopMs: number;
}

export type Slowest = (workload: Ref, pods: readonly Pod[]) => PodTimes;

export const longest = (spansMs: readonly number[]): number => spansMs.reduce((a, b) => Math.max(a, b), 0);

export function slowestIn({ scenario: { settings }, existing }: Prepared): Slowest {
  const observed = observedStartups(existing);
  return (workload, pods) => ({
    startMs: longest(pods.map((pod) => startupOf(pod, settings, observed.get(workload)).readyMs)),
    stopMs: longest(pods.map((pod) => shutdownMs(pod, settings))),
  });
}
