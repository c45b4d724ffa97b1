// DynamicResources: the devices of a pod's resource claims.

import {
  claimRefOf,
  DEVICE_CLASS,
  DEVICE_KINDS,
  isReservedFor,
  RESOURCE_CLAIM,
  RESOURCE_SLICE,
} from "../../../api/devices/claims.ts";
import { controllerRefOf, refOf } from "../../../api/ref.ts";
import type { ResourceClaim } from "../../../api/shapes/devices.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { Change } from "../../../engine/component.ts";
import type { World } from "../../../engine/world.ts";
import { sumOf } from "../../../support/collections.ts";
import { deepEqual } from "../../../support/json.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import { schedulingRequestsOf } from "../../cache/pod-requests.ts";
import { type Filter, rejectingInPreFilter, unresolvable } from "../../framework/filter.ts";
import {
  type Diagnosis,
  isNewOrRelabelled,
  type Plugin,
  type PostFilterResult,
  type SchedulingContext,
} from "../../framework/plugin.ts";
import { PODS_ANYWHERE } from "../../framework/read-keys.ts";
import { defaultNormalizeScore } from "../normalize.ts";
import { DeviceFilter, DYNAMIC_RESOURCES } from "./device-filter.ts";
import { PodDevices } from "./pod-devices.ts";
import { reserveDevices } from "./reserve.ts";

const MOST_ALTERNATIVES = 8;

const builtFilter = memoByIdentity(({ pod, store, features, cache }: SchedulingContext): Filter | undefined => {
  const devices = new PodDevices(pod, store, features);
  if (!devices.fault) return devices.isEmpty ? undefined : new DeviceFilter(devices, cache);
  const { reason, detail, field } = devices.fault;
  return { ...rejectingInPreFilter(unresolvable(DYNAMIC_RESOURCES, reason), detail, field), readsWholePod: true };
});

const filterOf = (context: SchedulingContext) =>
  context.pod.spec.resourceClaims || context.requests.others ? builtFilter(context) : undefined;

/** Takes the devices from a claim that no other pod uses, so that the next attempt can find others. */
function postFilter({ filters: { context, preFilterRejection } }: Diagnosis, world: World): PostFilterResult {
  // After another plugin's rejection in PreFilter, upstream finds none of its state.
  if (preFilterRejection && preFilterRejection.plugin !== DYNAMIC_RESOURCES)
    return { message: "not found", isError: true };
  const filter = filterOf(context);
  if (!(filter instanceof DeviceFilter)) return { message: "no new claims to deallocate" };
  const isUnshared = (claim: ResourceClaim) =>
    (claim.status!.reservedFor?.length ?? 0) === Number(isReservedFor(claim, context.pod));
  const claims = [...filter.inTheWay].map(({ claim }) => claim).filter(isUnshared);
  if (claims.length === 0) return { message: "still not schedulable" };
  const claim = world.choose("tie", refOf(context.pod), claims, refOf);
  return { message: "deallocation of ResourceClaim completed", write: { ...claim, status: {} } };
}

/** A node gains by how early in each prioritized list it can stop. */
function score(context: SchedulingContext, slots: Int32Array, scores: Int32Array): Int32Array | number | undefined {
  if (!context.features.prioritizedListsScored) return undefined;
  const filter = filterOf(context);
  if (!(filter instanceof DeviceFilter)) return 0;
  const points = new Int32Array(context.cache.nodes.length);
  for (const slot of slots) {
    const { demands, grants = [] } = filter.allocationOn(slot);
    const met = new Set(grants.flat().map(({ to }) => to));
    points[slot] = sumOf(
      demands.flatMap(({ requests }) => requests),
      (list) => (list[0]!.request.name.includes("/") ? MOST_ALTERNATIVES - list.findIndex((one) => met.has(one)) : 0),
    );
  }
  return defaultNormalizeScore(points, slots, scores);
}

function objectChanged(pod: Pod, { kind }: KubeObject, { ref, before, after }: Change<KubeObject>): boolean {
  if (kind !== RESOURCE_CLAIM) return after !== undefined && (kind === DEVICE_CLASS || kind === RESOURCE_SLICE);
  const [was, is] = [before, after].map((claim) => (claim as ResourceClaim | undefined)?.status);
  if (was?.allocation && !is?.allocation) return true;
  if (!after || (before && deepEqual(was, is))) return false;
  return (
    controllerRefOf(after) === refOf(pod) || !!pod.spec.resourceClaims?.some((entry) => claimRefOf(pod, entry) === ref)
  );
}

export const dynamicResources: Plugin = {
  name: DYNAMIC_RESOURCES,
  needs: "a node with the devices that it claims",
  ignoresPods: true,
  preFilter: filterOf,
  postFilter,
  score,
  reserve(pod, node, world) {
    if (pod.spec.resourceClaims || schedulingRequestsOf(pod).others) reserveDevices(pod, node, world);
  },
  kinds: DEVICE_KINDS,
  reads({ context, isPostFiltered }) {
    if (!filterOf(context)) return context.requests.others ? [DEVICE_CLASS] : [];
    // Which claim is deallocated depends on the nodes that the filters before this one let through.
    return isPostFiltered ? [...DEVICE_KINDS, PODS_ANYWHERE] : [...DEVICE_KINDS];
  },
  queueingHints: {
    objectChanged,
    nodeChanged: (pod, before, after) =>
      isNewOrRelabelled(pod, before, after) ||
      (!!after && !deepEqual(before?.status.allocatable, after.status.allocatable)),
  },
  // A slice that goes can leave its pool complete, or uncover an older one.
  flushHints: { objectChanged: (_pod, { kind }) => kind === RESOURCE_SLICE },
};
