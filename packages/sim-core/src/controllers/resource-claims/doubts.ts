// What could change where a pod with devices runs, outside the scheduler, and is not simulated.

import { allocatedDevicesOf, RESOURCE_SLICE, requestsIn } from "../../api/devices/claims.ts";
import { deviceIdOf, devicesOf, untoleratedTaints } from "../../api/devices/slices.ts";
import { holdsNode } from "../../api/pod/state.ts";
import { nodeRef, refOf } from "../../api/ref.ts";
import { allowsNode } from "../../api/selector.ts";
import type { ResourceQuota } from "../../api/shapes/cluster.ts";
import type { ResourceClaim, ResourceSlice } from "../../api/shapes/devices.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { blockingTaint } from "../../api/taints.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice, type Impact } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import { leftToClasses } from "../../scheduler/plugins/dynamic-resources/extended-resources.ts";
import { devicesInUse, poolsByNode } from "../../scheduler/plugins/dynamic-resources/inventory.ts";
import { PodDevices } from "../../scheduler/plugins/dynamic-resources/pod-devices.ts";
import type { Coverage } from "./coverage.ts";
import { claimsOf } from "./release.ts";
import { unaccountedPods } from "./running-pods.ts";

export interface Provisioning {
  /** One of each sort that could be added. */
  offered: readonly Node[];
  mayRemove(node: Node): boolean;
}

const DEVICE_QUOTA = /\.deviceclass\.resource\.k8s\.io\/devices$/;

function doubt(world: World, pod: Pod, name: string, effect: Impact["effect"], message: string, preexisting = false) {
  const object = refOf(pod);
  const impact = { effect, workload: object, preexisting };
  giveNotice(world, { kind: "unmodelled", id: `scheduler/${name}`, object, message, impact });
}

function doubtEvictions(world: World, slice: ResourceSlice): void {
  const { store, features, isLoading } = world;
  for (const device of devicesOf(slice).filter(({ taints }) => features.deviceTaints && taints)) {
    const claim = devicesInUse(store).get(device.id);
    if (!claim) continue;
    const result = allocatedDevicesOf(claim).find((one) => deviceIdOf(one) === device.id)!;
    const request = requestsIn(claim.spec)
      .flat()
      .find(({ name }) => name === result.request);
    const lasting = request?.tolerations?.filter(({ tolerationSeconds }) => tolerationSeconds === undefined);
    if (!untoleratedTaints(device, lasting).some(({ effect }) => effect === "NoExecute")) continue;
    const message = `Device ${device.id} has a NoExecute taint. The eviction of its pods is not simulated.`;
    for (const { name } of claim.status!.reservedFor ?? []) {
      const pod = store.find<Pod>("Pod", claim.metadata.namespace, name);
      if (pod) doubt(world, pod, "device-evictions", "change", message, isLoading);
    }
  }
}

export function deviceDoubts(coverage: Coverage, { offered, mayRemove }: Provisioning): Component {
  function doubtHolder(world: World, pod: Pod, preexisting: boolean): void {
    const node = world.store.get<Node>(nodeRef(pod.spec.nodeName!));
    const isAllocated = ({ status }: ResourceClaim) => status?.allocation;
    if (!node || !(pod.spec.resourceClaims?.length || claimsOf(pod, world.store).some(isAllocated))) return;
    if (mayRemove(node)) {
      const message = "Whether an autoscaler would move a pod with devices, to remove its node, is not simulated.";
      doubt(world, pod, "devices-on-new-nodes", "change", message, preexisting);
    }
    if (coverage.hasKind("DeviceTaintRule"))
      doubt(world, pod, "device-evictions", "change", "DeviceTaintRules are not simulated.", preexisting);
    if (preexisting) return;
    const slices = poolsByNode(world.store)(node).flatMap(({ devices }) => devices.map(({ slice }) => slice));
    for (const slice of new Set(slices)) doubtEvictions(world, slice);
    const hasSharedDevices = slices.some(({ spec }) => !spec.nodeName);
    const [other] =
      unaccountedPods.rows(world).find(([, name]) => hasSharedDevices || name === pod.spec.nodeName) ?? [];
    if (other)
      doubt(
        world,
        pod,
        "resource-claims",
        "delay",
        `The input does not show which devices ${other} holds, so they look free.`,
      );
  }

  function doubtAttempt(world: World, pod: Pod): void {
    const { store, features } = world;
    const { uses, served } = new PodDevices(pod, store, features);
    if (uses.length + served.length === 0) return;
    const needsSlices = (node: Node) => uses.length > 0 || leftToClasses(served, node).length > 0;
    const isUnknown = (node: Node) =>
      needsSlices(node) && allowsNode(pod.spec, node) && !blockingTaint(node, pod.spec.tolerations);
    const added = store.list<Node>("Node").filter((node) => !coverage.has(refOf(node)));
    if ([...added, ...(pod.spec.nodeName ? [] : offered)].some(isUnknown)) {
      const message =
        "The devices of nodes that an autoscaler or an upgrade adds are not known. They are assumed to have none.";
      doubt(world, pod, "devices-on-new-nodes", "change", message);
    }
    const gap =
      !pod.spec.nodeName && served.map(({ deviceClassName }) => coverage.gapOfClass(deviceClassName)).find(Boolean);
    if (gap)
      doubt(world, pod, "resource-claims", "change", `The input lacks ${gap}, so no node seems to have its devices.`);
    const limitsDevices = ({ spec }: ResourceQuota) =>
      Object.keys(spec.hard ?? {}).some((name) => DEVICE_QUOTA.test(name));
    if (store.listIn<ResourceQuota>("ResourceQuota", pod.metadata.namespace).some(limitsDevices))
      doubt(
        world,
        pod,
        "device-quotas",
        "delay",
        "A ResourceQuota's limit on the devices of a class is not simulated.",
      );
  }

  return {
    name: "device-doubts",
    immediate: true,
    watches: {
      [RESOURCE_SLICE]: ({ after }: Change<ResourceSlice>, world) => after && doubtEvictions(world, after),
    },
    start(world) {
      for (const pod of world.store.list<Pod>("Pod").filter(holdsNode)) doubtHolder(world, pod, true);
    },
    onEvent({ reason, object }, world) {
      if (reason !== "Scheduled" && reason !== "FailedScheduling") return;
      const pod = world.store.get<Pod>(object);
      if (pod && !new PodDevices(pod, world.store, world.features).isEmpty) world.wake("device-doubts", object);
    },
    step(ref, world) {
      const pod = world.store.get<Pod>(ref);
      if (pod) doubtAttempt(world, pod);
      if (pod?.spec.nodeName) doubtHolder(world, pod, false);
    },
  };
}
