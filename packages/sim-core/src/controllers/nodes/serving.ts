// Which pods answer traffic. The API calls a pod Ready until it learns that its node is down; its users notice at once.

import { isServing } from "../../api/pod/state.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import { controllerRefOf, nameOfRef, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { isPod, traitsOf } from "../../api/workload.ts";
import type { Change, Component } from "../../engine/component.ts";
import { detailOf } from "../../engine/event-log.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { sumOf } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";
import { hasKubelet } from "./liveness.ts";

const STOPPED = "ServingStopped";
const RESUMED = "ServingResumed";

/** Ready, not terminating, and on a node that is up. */
export const serves = (world: World, pod: Pod | undefined): boolean =>
  pod !== undefined && isServing(pod) && hasKubelet(world, refOf(pod), pod.spec.nodeName!);

/** Wraps every change to whether a node's kubelet runs. It writes no pod, so an event tells who is affected. */
export function changeLiveness(world: World, node: Ref, change: () => void): void {
  const ready = world.store.podsOn(nameOfRef(node)).filter(isServing);
  const served = ready.map((pod) => serves(world, pod));
  change();
  const changed = ready.filter((pod, at) => serves(world, pod) !== served[at]);
  if (changed.length === 0) return;
  const isBack = serves(world, changed[0]);
  world.report({
    type: "Note",
    reason: isBack ? RESUMED : STOPPED,
    object: node,
    message: `${counted(changed.length, "Ready pod")} can ${isBack ? "be reached again" : "no longer be reached"}`,
    detail: { pods: changed.map(refOf) },
  });
}

interface ServingWatcher {
  onPodChange(change: Change<Pod>, world: World): void;
  onEvent: NonNullable<Component["onEvent"]>;
}

/** Tells of each pod that starts (1) or stops (-1) serving. One that changes owner stops for one and starts for the other. */
export function watchServing(onChange: (pod: Pod, gained: 1 | -1, world: World) => void): ServingWatcher {
  return {
    onPodChange({ before, after }, world) {
      const [was, is] = [before !== undefined && isServing(before), after !== undefined && isServing(after)];
      if (was === is && (!is || before!.metadata.ownerReferences === after!.metadata.ownerReferences)) return;
      if (is && serves(world, after)) onChange(after!, 1, world);
      if (was && serves(world, before)) onChange(before!, -1, world);
    },
    onEvent(event, world) {
      for (const ref of detailOf(event, STOPPED, RESUMED)?.pods ?? [])
        onChange(world.store.get<Pod>(ref)!, event.reason === RESUMED ? 1 : -1, world);
    },
  };
}

/** By the pod's own controller, which is known even after that has been deleted; a bare pod stands for itself. */
const counts = new Table<number>("serving-pods", { fingerprint: false });

/** For records only: a search does not see who reads it. Static pods are a part of their node, and do not count. */
export function servingPods(world: World, workload: Ref): number {
  const own = counts.get(world, workload) ?? 0;
  if (!traitsOf(workload)?.makes) return own;
  const children = world.withoutFootprint(() => world.store.childrenOf(workload));
  return own + sumOf(children, (child) => (isPod(child) ? 0 : (counts.get(world, refOf(child)) ?? 0)));
}

const counting = watchServing((pod, gained, world) => {
  if (isMirrorPod(pod)) return;
  const key = controllerRefOf(pod) ?? refOf(pod);
  const count = (counts.get(world, key) ?? 0) + gained;
  if (count === 0) counts.delete(world, key);
  else counts.set(world, key, count);
});

export const servingCounter: Component = {
  name: "serving-pods",
  watches: { Pod: (change: Change<Pod>, world) => world.withoutFootprint(() => counting.onPodChange(change, world)) },
  onEvent: counting.onEvent,
};
