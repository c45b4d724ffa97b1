// Removes pods that no kubelet will ever remove: those of a deleted node, and those terminating on one that is out of service.

import { isFinished, isTerminating } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { DeleteOptions } from "../../engine/api.ts";
import { markStopped } from "../../engine/api.ts";
import type { Change, Component } from "../../engine/component.ts";
import { deleteOrRetry, every } from "../../engine/refused-requests.ts";
import type { World } from "../../engine/world.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { isOutOfService, KUBELET_RESTART, nodeOf, orphanedPods } from "./liveness.ts";
import { changeLiveness } from "./serving.ts";

const NAME = "pod-garbage-collector";
const SWEEP_PERIOD_MS = 20 * SECOND_MS;
/** A missing node is given this long to come back, from the sweep that first misses it. */
const QUARANTINE_MS = 40 * SECOND_MS;

export function orphan(world: World, pod: Ref): void {
  orphanedPods.set(world, pod, true);
  world.wakeAt(NAME, pod, world.nowMs + SWEEP_PERIOD_MS + QUARANTINE_MS);
}

function sweepSoon(world: World, pod: Ref): void {
  if (world.timerOf(NAME, pod) === undefined) world.wakeAt(NAME, pod, world.nowMs + SWEEP_PERIOD_MS);
}

function onNodeChange({ ref, before, after, object }: Change<Node>, world: World): void {
  const pods = () => world.store.podsOn(object.metadata.name);
  if (!after) {
    changeLiveness(world, ref, () => {
      for (const pod of pods()) orphan(world, refOf(pod));
    });
  } else if (isOutOfService(after)) for (const pod of pods().filter(isTerminating)) sweepSoon(world, refOf(pod));
  else if (!before && orphanedPods.size(world) > 0) {
    changeLiveness(world, ref, () => {
      for (const pod of pods().map(refOf)) {
        orphanedPods.delete(world, pod);
        world.cancelTimer(NAME, pod);
      }
    });
    world.wake(KUBELET_RESTART, ref);
  }
}

function onPodChange({ ref, before, after }: Change<Pod>, world: World): void {
  if (before?.spec.nodeName === undefined) return;
  if (!after) world.cancelTimer(NAME, ref);
  else if (isTerminating(after) && isOutOfService(nodeOf(world, after))) sweepSoon(world, ref);
}

/** The pod is marked Failed first, so it is replaced even if it may not be deleted. */
export function collect(world: World, pod: Pod, disruption: DeleteOptions["disruption"]): void {
  const options = { requester: NAME, gracePeriodSeconds: 0, disruption };
  if (deleteOrRetry(world, refOf(pod), "The pod garbage collector", options, every(SWEEP_PERIOD_MS)))
    markStopped(world, pod);
}

export const podCollector: Component = {
  name: NAME,
  immediate: true,
  watches: { Node: onNodeChange, Pod: onPodChange },
  step(ref, world) {
    const pod = world.store.get<Pod>(ref);
    if (!pod) return;
    const isOrphan = orphanedPods.get(world, ref);
    if (!isOrphan && !isOutOfService(nodeOf(world, pod))) return;
    const message = isOrphan ? "PodGC: node no longer exists" : "PodGC: node is out of service";
    world.cause = world.report({ type: "Note", reason: "PodCollected", object: ref, message });
    const disruption = isFinished(pod) ? undefined : ({ reason: "DeletionByPodGC", message } as const);
    collect(world, pod, disruption);
  },
};
