// The warnings of a readiness probe that fails while a pod warms up. They report, and change nothing.

import { isActive } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Component } from "../../engine/component.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { hasKubelet } from "../nodes/liveness.ts";
import type { Startup } from "./behaviour.ts";
import { earliestStartupOf, furtherSuccessesMs, initialDelayMs, probePeriodMs } from "./manifest-timings.ts";

const NAME = "readiness-probe";
/** The burst that client-go's event recorder lets through for one object. */
const MOST_WARNINGS = 25;

const probing = new Table<{ failuresLeft: number; periodMs: number }>("failing-probes", { followsObject: true });

/** No probe fails in a pod that is Ready as soon as its manifest allows. */
export function startProbing(world: World, ref: Ref, pod: Pod, { runningMs, readyMs }: Startup): void {
  const { readinessProbe, startupProbe } = pod.spec.containers.find((container) => container.readinessProbe) ?? {};
  if (!readinessProbe || readyMs === earliestStartupOf(pod.spec).readyMs) return;
  const delayMs = Math.max(initialDelayMs(readinessProbe), initialDelayMs(startupProbe));
  const periodMs = probePeriodMs(readinessProbe);
  const failingForMs = readyMs - runningMs - delayMs - furtherSuccessesMs(readinessProbe);
  const failuresLeft = Math.min(MOST_WARNINGS, Math.ceil(failingForMs / periodMs));
  if (failuresLeft <= 0) return;
  probing.set(world, ref, { failuresLeft, periodMs });
  world.wakeAt(NAME, ref, world.nowMs + delayMs);
}

export function stopProbing(world: World, ref: Ref): void {
  probing.delete(world, ref);
  world.cancelTimer(NAME, ref);
}

export const readinessProbes: Component = {
  name: NAME,
  immediate: true,
  passive: true,
  step(ref, world) {
    const probe = probing.get(world, ref);
    const pod = world.store.get<Pod>(ref);
    probing.delete(world, ref);
    if (!probe || !pod || !isActive(pod) || !hasKubelet(world, ref, pod.spec.nodeName!)) return;
    const message = "Readiness probe failed: the container is still starting";
    world.report({ type: "Warning", reason: "Unhealthy", object: ref, message });
    if (probe.failuresLeft === 1) return;
    probing.set(world, ref, { ...probe, failuresLeft: probe.failuresLeft - 1 });
    world.wakeAt(NAME, ref, world.nowMs + probe.periodMs);
  },
};
