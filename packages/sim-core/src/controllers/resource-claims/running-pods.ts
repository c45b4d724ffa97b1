// Pods that run at time 0 hold their devices, whether or not the input shows which.

import { claimRefOf, claimStatusOf, DEVICE_KINDS, isReservedFor, RESOURCE_SLICE } from "../../api/devices/claims.ts";
import { holdsNode } from "../../api/pod/state.ts";
import { controllerOf, nodeRef, refOf } from "../../api/ref.ts";
import type { ResourceClaimTemplate } from "../../api/shapes/devices.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Component } from "../../engine/component.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { reserveDevices, withGeneratedName } from "../../scheduler/plugins/dynamic-resources/reserve.ts";
import { claimFrom, setClaimStatus, templateRefOf } from "./pod-claims.ts";
import { claimsOf } from "./release.ts";

const NAME = "devices-of-running-pods";

/** By pod, its node. Some of the devices that look free there are this pod's. */
export const unaccountedPods = new Table<string>("pods-with-unknown-devices", { followsObject: true });

function account(world: World, given: Pod, node: Node): boolean {
  const { store } = world;
  const ref = refOf(given);
  const entries = given.spec.resourceClaims ?? [];
  for (const entry of entries) {
    const template = !claimStatusOf(given, entry) && store.get<ResourceClaimTemplate>(templateRefOf(given, entry));
    if (!template) continue;
    const claim = world.write(withGeneratedName(world, claimFrom(template, given, entry)));
    setClaimStatus(world, ref, entry, claim.metadata.name);
  }
  const pod = store.get<Pod>(ref)!;
  const claims = claimsOf(pod, store);
  const isKnown = entries.every((entry) => claims.some((claim) => refOf(claim) === claimRefOf(pod, entry)));
  const extended = pod.status.extendedResourceClaimStatus?.resourceClaimName;
  if (extended) return isKnown && claims.some(({ metadata }) => metadata.name === extended);
  if (claims.length > 0 && claims.every((claim) => isReservedFor(claim, pod))) return isKnown;
  return reserveDevices(pod, node, world) && isKnown;
}

/** Objects that are written by hand are created at time 0, after the pods have been loaded. */
function onChange({ before, object }: Change<KubeObject>, world: World): void {
  if (!before && world.nowMs === 0 && controllerOf(object)?.kind !== "Pod") world.wake(NAME, "");
}

export const devicesOfRunningPods: Component = {
  name: NAME,
  immediate: true,
  watches: Object.fromEntries(DEVICE_KINDS.map((kind) => [kind, onChange])),
  step(_, world) {
    if (world.store.count(RESOURCE_SLICE) === 0) return;
    for (const pod of world.store.list<Pod>("Pod").filter(holdsNode)) {
      const node = world.store.get<Node>(nodeRef(pod.spec.nodeName!));
      if (!node || account(world, pod, node)) unaccountedPods.delete(world, refOf(pod));
      else unaccountedPods.set(world, refOf(pod), node.metadata.name);
    }
  },
};
