// The warnings of a readiness probe that fails while a pod warms up. They report, and change nothing.
import type { Component } from "../../engine/component.ts";
import { Table } from "../../engine/table.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../objects/duration.ts";
import { isActive } from "../../objects/pod-state.ts";
import type { Ref } from "../../objects/ref.ts";
import type { Pod } from "../../objects/shapes/pod.ts";
import { hasKubelet } from "../nodes/liveness.ts";

const NAME = "readiness-probe";
const DEFAULT_PERIOD_SECONDS = 10;
/** The burst that client-go's event recorder lets through for one object. */
const MOST_WARNINGS = 25;

const probing = new Table<{ failuresLeft: number; periodMs: number }>("failing-probes", { followsObject: true });

export function startProbing(world: World, ref: Ref, pod: Pod, notReadyForMs: number): void {
  const probe = pod.spec.containers.find((container) => container.readinessProbe)?.readinessProbe;
  if (!probe) return;
  const delayMs = (probe.initialDelaySeconds ?? 0) * SECOND_MS;
  const periodMs = (probe.periodSeconds || DEFAULT_PERIOD_SECONDS) * SECOND_MS;
  const failuresLeft = Math.min(MOST_WARNINGS, Math.ceil((notReadyForMs - delayMs) / periodMs));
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
