// Gives a pod its devices on a node: allocates the claims that have none, and reserves all of them for it.

import { CLAIM_FINALIZER, RESOURCE_CLAIM, reservedFor } from "../../../api/devices/claims.ts";
import { type Device, poolIdOf } from "../../../api/devices/slices.ts";
import { withMetadata } from "../../../api/edits.ts";
import { kindNamed } from "../../../api/kinds.ts";
import { ownedBy, refOf } from "../../../api/ref.ts";
import type { ResourceClaim, ResourceClaimSpec } from "../../../api/shapes/devices.ts";
import type { Node, NodeSelector } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { generateName } from "../../../engine/names.ts";
import type { World } from "../../../engine/world.ts";
import { groupBy } from "../../../support/collections.ts";
import { allocate, type Grant } from "./allocator.ts";
import { type PodDemand, PodDevices } from "./pod-devices.ts";

/** Upstream goes through pools, and the slices of each, in the order of a map. Devices keep their slice's order. */
function inDrawnOrder(world: World, pod: Pod, demands: PodDemand[]): PodDemand[] {
  function drawn<Item>(items: Item[], nameOf: (item: Item) => string): Item[] {
    const left = [...items];
    return items.flatMap(() => left.splice(left.indexOf(world.choose("tie", refOf(pod), left, nameOf)), 1));
  }
  const contested = demands.flatMap(({ requests }) => requests.flat()).filter(({ free, count }) => free.length > count);
  const slices = new Set(contested.flatMap(({ free }) => free.map(({ slice }) => slice)));
  const order = drawn([...groupBy(slices, poolIdOf)], ([id]) => id).flatMap(([, ofPool]) => drawn(ofPool, refOf));
  const byOrder = (a: Device, b: Device) => order.indexOf(a.slice) - order.indexOf(b.slice);
  return demands.map((demand) => ({
    ...demand,
    requests: demand.requests.map((list) => list.map((one) => ({ ...one, free: one.free.toSorted(byOrder) }))),
  }));
}

function reachOf(grants: readonly Grant[], node: Node): NodeSelector | undefined {
  if (grants.some(({ device }) => device.nodeName || device.bindsToNode)) {
    return {
      nodeSelectorTerms: [{ matchFields: [{ key: "metadata.name", operator: "In", values: [node.metadata.name] }] }],
    };
  }
  const terms = [...new Set(grants.flatMap(({ device }) => device.nodeSelector?.nodeSelectorTerms ?? []))];
  const all = (part: "matchExpressions" | "matchFields") => terms.flatMap((term) => term[part] ?? []);
  const term = { matchExpressions: all("matchExpressions"), matchFields: all("matchFields") };
  return terms.length > 0 ? { nodeSelectorTerms: [term] } : undefined;
}

function allocated(claim: ResourceClaim, grants: readonly Grant[], node: Node): ResourceClaim {
  const results = grants.map(({ device: { name, slice }, to: { request } }) => ({
    request: request.name,
    driver: slice.spec.driver,
    pool: slice.spec.pool.name,
    device: name,
    adminAccess: request.adminAccess,
  }));
  const finalizers = [...new Set([...(claim.metadata.finalizers ?? []), CLAIM_FINALIZER])];
  const allocation = { devices: { results }, nodeSelector: reachOf(grants, node) };
  return { ...withMetadata(claim, { finalizers }), status: { allocation } };
}

/** It goes when the pod does. Its name is yet to be given. */
export const claimOwnedBy = (pod: Pod, purpose: string, spec: ResourceClaimSpec): ResourceClaim => ({
  apiVersion: kindNamed(RESOURCE_CLAIM)!.apiVersion,
  kind: RESOURCE_CLAIM,
  metadata: {
    name: "",
    generateName: `${pod.metadata.name}-${purpose}-`,
    namespace: pod.metadata.namespace,
    ownerReferences: [ownedBy(pod)],
  },
  spec,
});

export const withGeneratedName = (world: World, claim: ResourceClaim): ResourceClaim =>
  withMetadata(claim, { name: generateName(world, claim).name });

/** False, with nothing changed, if the node lacks the devices. */
export function reserveDevices(pod: Pod, node: Node, world: World): boolean {
  const devices = new PodDevices(pod, world.store, world.features);
  if (devices.isEmpty) return true;
  const demands = devices.demandsOn(node);
  const isDrawn = !world.features.devicesInNameOrder;
  // The search has a limit, which another order can reach.
  const grants = (isDrawn && allocate(inDrawnOrder(world, pod, demands)).grants) || allocate(demands).grants;
  if (!grants) return false;
  for (const { claim } of devices.uses) if (claim.status?.allocation) world.write(reservedFor(claim, pod));
  for (const [at, { use, spec }] of demands.entries()) {
    const claim = use?.claim ?? withGeneratedName(world, claimOwnedBy(pod, "extended-resources", spec));
    world.write(reservedFor(allocated(claim, grants[at]!, node), pod));
  }
  return true;
}
