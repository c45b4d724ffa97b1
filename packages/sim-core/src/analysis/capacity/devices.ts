// The devices of resource claims, in questions of capacity.

import { DEVICE_CLASS, RESOURCE_CLAIM, RESOURCE_SLICE, releasedBy } from "../../api/devices/claims.ts";
import { zoneOf } from "../../api/node-state.ts";
import type { Amounts } from "../../api/pod/resources.ts";
import { controllerRefOf, refOf } from "../../api/ref.ts";
import type { DeviceClass, ResourceClaim, ResourceSlice } from "../../api/shapes/devices.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { candidatesFor } from "../../scheduler/plugins/dynamic-resources/candidates.ts";
import { poolsByNode } from "../../scheduler/plugins/dynamic-resources/inventory.ts";
import { deepFreeze } from "../../support/json.ts";

/** As `devices/CLASS`. Only a node's own devices count, so that nodes can be added up. */
export function devicesOn({ store, features }: World, node: Node): { allocatable: Amounts; free: Amounts } {
  const pools = poolsByNode(store)(node).map((pool) => ({
    ...pool,
    devices: pool.devices.filter(({ nodeName }) => nodeName),
  }));
  const ofClasses = store
    .list<DeviceClass>(DEVICE_CLASS)
    .map(({ metadata: { name } }) => candidatesFor({ name, deviceClassName: name }, pools, store, features))
    .filter(({ ofClass }) => ofClass.length > 0);
  const counts = (part: "ofClass" | "free") =>
    Object.fromEntries(ofClasses.map((candidates) => [`devices/${candidates.request.name}`, candidates[part].length]));
  return { allocatable: counts("ofClass"), free: counts("free") };
}

/** A node that is new to the pool has the devices of the first member in its zone. */
export function slicesForNewNodes(nodes: readonly Node[], members: readonly Node[], objects: readonly KubeObject[]) {
  const slices = objects.filter((object): object is ResourceSlice => object.kind === RESOURCE_SLICE);
  const known = new Set(members.map(refOf));
  return nodes
    .filter((node) => !known.has(refOf(node)))
    .flatMap((node) => {
      const model = members.find((member) => zoneOf(member) === zoneOf(node)) ?? members[0];
      const nodeName = node.metadata.name;
      return slices
        .filter(({ spec }) => model && spec.nodeName === model.metadata.name)
        .map(({ apiVersion, kind, metadata, spec }): ResourceSlice => {
          const pool = { ...spec.pool, name: `${nodeName}-${spec.pool.name}` };
          return deepFreeze({
            apiVersion,
            kind,
            metadata: { name: `${nodeName}-${metadata.name}` },
            spec: { ...spec, nodeName, pool },
          });
        });
    });
}

/** The object once those pods have left their nodes: their own claims are gone, and shared ones no longer theirs. */
export function withoutClaimsOf(pods: readonly Pod[], object: KubeObject): KubeObject[] {
  if (object.kind !== RESOURCE_CLAIM) return [object];
  if (pods.some((pod) => refOf(pod) === controllerRefOf(object))) return [];
  const neighbours = pods.filter(({ metadata }) => metadata.namespace === object.metadata.namespace);
  return [
    deepFreeze(
      releasedBy(
        object as ResourceClaim,
        neighbours.map(({ metadata }) => metadata.name),
      ),
    ),
  ];
}
