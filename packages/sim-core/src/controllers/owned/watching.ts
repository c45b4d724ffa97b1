// Which changes wake a workload's controller.

import { controllerOf, controllerRefOf, type Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change } from "../../engine/component.ts";
import { forgetRetry } from "../../engine/retry.ts";
import type { World } from "../../engine/world.ts";
import { changesPodState } from "./pod-counts.ts";
import { concludeSync, type RefusedRequest } from "./refusals.ts";

/** A controller writes its object's status, so only the rest is news to it. */
export function wakeOnSpecChange(component: string) {
  return ({ ref, before, after }: Change<KubeObject>, world: World): void => {
    if (!after) {
      world.cancelTimer(component, ref);
      forgetRetry(world, component, ref);
    } else if (before?.spec !== after.spec) world.wake(component, ref);
  };
}

export function ownerOfKind(object: KubeObject | undefined, kind: string): Ref | undefined {
  return object && controllerOf(object)?.kind === kind ? controllerRefOf(object) : undefined;
}

/** Set during a step only, so it is no part of a world's state. */
const reconciling = new WeakMap<World, Ref | undefined>();

/**
 * A step that reconciles the workload at its key. It must take account of the pods that it creates and marks for
 * deletion: unlike a real controller, it is not woken by their echo.
 */
export function reconciler<T extends KubeObject>(component: string, sync: Sync<T>) {
  return (ref: Ref, world: World): void => {
    const workload = world.store.get<T>(ref);
    if (!workload) return;
    reconciling.set(world, ref);
    concludeSync(world, component, ref, sync(world, workload, ref));
    reconciling.set(world, undefined);
  };
}

type Sync<T> = (world: World, workload: T, ref: Ref) => RefusedRequest | undefined;

/** Calls `wake` for each controller of that kind whose view of the pod has changed. Being bound is no such change. */
export function onOwnedPodChange(kind: string, wake: (owner: Ref, change: Change<Pod>, world: World) => void) {
  return (change: Change<Pod>, world: World): void => {
    const { before, after, object } = change;
    if (before && after && before.metadata.ownerReferences !== after.metadata.ownerReferences) {
      for (const owner of [ownerOfKind(before, kind), ownerOfKind(after, kind)]) if (owner) wake(owner, change, world);
    } else if (changesPodState(before, after) && controllerOf(object)?.kind === kind) {
      const owner = ownerOfKind(object, kind)!;
      if (!after || reconciling.get(world) !== owner) wake(owner, change, world);
    }
  };
}
