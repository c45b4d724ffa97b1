// `consolidateAfter` counts from the last time that a pod came to the node or left it.

import { isActive } from "../../../api/pod/state.ts";
import { nodeRef } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { isDaemonSetPod } from "../../../api/workload.ts";
import type { Change } from "../../../engine/component.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { SECOND_MS } from "../../../support/duration.ts";
import { nodeClaims } from "../node-claims.ts";

/** An event this soon after the last is not noted. */
const LEAST_GAP_MS = 10 * SECOND_MS;

const lastPodEvents = new Table<{ notedAtMs: number }>("karpenter-pod-events", { followsObject: true });

export const lastPodEventAtMs = (world: World, name: string): number | undefined =>
  lastPodEvents.get(world, nodeRef(name))?.notedAtMs;

export const notePodEvent = (world: World, name: string, notedAtMs: number): void =>
  lastPodEvents.set(world, nodeRef(name), { notedAtMs });

export function watchPodEvents({ before, after }: Change<Pod>, world: World): void {
  const name = after?.spec.nodeName;
  if (!before || !name || isDaemonSetPod(after)) return;
  if (before.spec.nodeName && isActive(before) === isActive(after)) return;
  // Events of one instant leave the same row in any order, and the loop that reads it reads the pods too.
  world.withoutFootprint(() => {
    const isRecent = world.nowMs - (lastPodEventAtMs(world, name) ?? -Infinity) < LEAST_GAP_MS;
    if (!isRecent && nodeClaims.get(world, name)) notePodEvent(world, name, world.nowMs);
  });
}
