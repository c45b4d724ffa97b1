// Which devices each node can reach, and which are taken.

import { allocatedDevicesOf, RESOURCE_CLAIM, RESOURCE_SLICE } from "../../../api/devices/claims.ts";
import { type Device, deviceIdOf, devicesOf, poolIdOf, reaches } from "../../../api/devices/slices.ts";
import type { ResourceClaim, ResourceSlice } from "../../../api/shapes/devices.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { groupBy } from "../../../support/collections.ts";
import { compareText } from "../../../support/json.ts";
import { memoByIdentity } from "../../../support/memo.ts";

/** As one node sees it. */
export interface Pool {
  id: string;
  devices: Device[];
  /** Its driver has announced more slices, or fewer. */
  isIncomplete: boolean;
  /** Some of its slices are for other nodes. */
  isPartlyElsewhere: boolean;
  hasDuplicates: boolean;
}

/** Computed again only after a write to that kind. */
export function derivedFrom<T extends KubeObject, Value>(kind: T["kind"], compute: (objects: T[]) => Value) {
  let last: { version: number | undefined; value: Value } | undefined;
  return (store: StoreReader): Value => {
    const version = store.versionOf(kind);
    if (!last || last.version !== version) last = { version, value: compute(store.list<T>(kind)) };
    return last.value;
  };
}

const inNameOrder = (a: ResourceSlice, b: ResourceSlice) =>
  compareText(a.spec.driver, b.spec.driver) ||
  compareText(a.spec.pool.name, b.spec.pool.name) ||
  compareText(a.metadata.name, b.metadata.name);

function newestOf(slices: ResourceSlice[]): ResourceSlice[] {
  const generationOf = ({ spec }: ResourceSlice) => spec.pool.generation ?? 0;
  const newest = Math.max(...slices.map(generationOf));
  return slices.filter((slice) => generationOf(slice) === newest);
}

export const poolsByNode = derivedFrom(RESOURCE_SLICE, (all: ResourceSlice[]) => {
  const current = [...groupBy(all, poolIdOf).values()].flatMap(newestOf);
  const [byPool, byNode] = [groupBy(current, poolIdOf), groupBy(current, ({ spec }) => spec.nodeName || undefined)];
  return memoByIdentity((node: Node): Pool[] => {
    const shared = byNode.get(undefined)?.filter(({ spec }) => reaches(spec, node)) ?? [];
    const visible = [...(byNode.get(node.metadata.name) ?? []), ...shared].sort(inNameOrder);
    return [...groupBy(visible, poolIdOf)].map(([id, slices]) => {
      const devices = slices.flatMap(devicesOf).filter((device) => reaches(device, node));
      const published = byPool.get(id)!.length;
      return {
        id,
        devices,
        isIncomplete: published !== (slices[0]!.spec.pool.resourceSliceCount ?? published),
        isPartlyElsewhere: slices.length < published,
        hasDuplicates: new Set(devices.map(({ name }) => name)).size < devices.length,
      };
    });
  });
});

const idsHeldBy = memoByIdentity((claim: ResourceClaim) =>
  allocatedDevicesOf(claim).flatMap((result) => (result.adminAccess ? [] : deviceIdOf(result))),
);

/** The claim that holds each device, by the device's id. */
export const devicesInUse = derivedFrom(RESOURCE_CLAIM, (claims: ResourceClaim[]) => {
  const holders = new Map<string, ResourceClaim>();
  for (const claim of claims) for (const id of idsHeldBy(claim)) holders.set(id, claim);
  return holders;
});
