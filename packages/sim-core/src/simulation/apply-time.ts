// What is applied is a change to a running cluster, so it waits until the rest has settled.

import type { Scenario } from "../scenario/scenario.ts";
import { formatDuration } from "../support/duration.ts";
import { nextMinuteMs, settle } from "./ending/rest.ts";
import type { Simulation } from "./simulation.ts";

/** 0 when nothing is under way, as in most dumps. */
export function settlingTimeMs(leftAlone: Simulation): number {
  settle(leftAlone);
  return leftAlone.world.nowMs > 0 ? nextMinuteMs(leftAlone.world) : 0;
}

/** With the apply as its first timeline entry, and all its own times counted from there. */
export function withApplyAt(startMs: number, scenario: Scenario): Scenario {
  const later = (atMs: number | undefined) => (atMs === undefined ? undefined : atMs + startMs);
  const { applied, timeline, expect, untilMs, notices } = scenario;
  const start = formatDuration(startMs);
  const message = `The manifests are applied at ${start}, once the cluster has settled, so every time in the scenario is shifted by ${start}.`;
  const hasTimes = timeline.length > 0 || untilMs !== undefined || expect.some((own) => own.fromMs ?? own.untilMs);
  return {
    ...scenario,
    applied: [],
    timeline: [
      { atMs: startMs, action: "apply", args: applied },
      ...timeline.map((entry) => ({ ...entry, atMs: entry.atMs + startMs })),
    ],
    expect: expect.map((own) => ({ ...own, fromMs: later(own.fromMs), untilMs: later(own.untilMs) })),
    untilMs: later(untilMs),
    windowOpensAtMs: startMs,
    figuresFromMs: undefined,
    notices: startMs > 0 && hasTimes ? [...notices, { kind: "assumption", id: "input/apply-time", message }] : notices,
  };
}
