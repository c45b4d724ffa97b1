// The devices of one node that one request could have, step by step, so that a failure can be put into words.

import { type Alternative, DEVICE_CLASS } from "../../../api/devices/claims.ts";
import { type Device, untoleratedTaints } from "../../../api/devices/slices.ts";
import type { Features } from "../../../api/features.ts";
import type { DeviceClass, DeviceSelector } from "../../../api/shapes/devices.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { devicesInUse, type Pool } from "./inventory.ts";
import { selects } from "./selectors.ts";

export interface Candidates {
  request: Alternative;
  takesAll: boolean;
  count: number;
  /** Each list is a part of the one before. */
  ofClass: Device[];
  selected: Device[];
  tolerated: Device[];
  free: Device[];
  /** Why the real scheduler may give up the whole attempt. */
  error?: string;
  /** What the answer rests on that is not simulated. */
  unmodelled?: string;
}

function unmodelledIn({ adminAccess, capacity }: Alternative, devices: readonly Device[]): string | undefined {
  if (adminAccess) return "admin access";
  if (capacity || devices.some((device) => device.allowMultipleAllocations)) return "consumable capacity";
  if (devices.some((device) => device.consumesCounters?.length)) return "partitions of devices";
  return devices.some((device) => device.bindingConditions?.length) ? "binding conditions" : undefined;
}

function poolError(pools: readonly Pool[], takesAll: boolean, features: Features): string | undefined {
  const skips = features.incompletePoolsSkipped;
  const invalid = (takesAll || !skips) && pools.find(({ hasDuplicates }) => hasDuplicates);
  if (invalid) return `pool ${invalid.id} lists a device twice`;
  const partial = takesAll && pools.find((pool) => pool.isIncomplete || (pool.isPartlyElsewhere && !skips));
  return partial ? `it asks for all devices, and pool ${partial.id} lacks slices` : undefined;
}

/** `position` is the request's among its alternatives. */
export function candidatesFor(
  request: Alternative,
  pools: readonly Pool[],
  store: StoreReader,
  features: Features,
  position = 0,
): Candidates {
  const inUse = devicesInUse(store);
  const takesAll = request.allocationMode === "All";
  const isFree = ({ id }: Device) => request.adminAccess === true || !inUse.has(id);
  let error = poolError(pools, takesAll, features);
  // Upstream then takes what the selectors of the alternative before said for this one's.
  const isMixedUp = takesAll && position > 0 && !features.alternativesSelectApart;
  let unknown = isMixedUp ? "a fault of this version with all devices as a later alternative" : undefined;
  const isTakenBy = (selectors: DeviceSelector[] | undefined) => (device: Device) => {
    const verdict = selects(selectors, device);
    if (typeof verdict === "boolean") return verdict;
    if (verdict.isUnknown) unknown ??= `a selector (${verdict.message})`;
    else if (takesAll || isFree(device)) error ??= `a selector fails on device ${device.name} (${verdict.message})`;
    return verdict.isUnknown;
  };

  const deviceClass = store.find<DeviceClass>(DEVICE_CLASS, undefined, request.deviceClassName ?? "");
  const usable = pools.filter(
    (pool) => !(features.incompletePoolsSkipped && (pool.isIncomplete || pool.hasDuplicates)),
  );
  const ofClass = deviceClass
    ? usable.flatMap(({ devices }) => devices.filter(isTakenBy(deviceClass.spec?.selectors)))
    : [];
  const selected = ofClass.filter(isTakenBy(request.selectors));
  const tolerated = features.deviceTaints
    ? selected.filter((device) => untoleratedTaints(device, request.tolerations).length === 0)
    : selected;
  return {
    request,
    takesAll,
    count: takesAll ? Math.max(1, selected.length) : request.count || 1,
    ofClass,
    selected,
    tolerated,
    free: takesAll && error ? [] : tolerated.filter(isFree),
    error,
    unmodelled: unknown ?? unmodelledIn(request, selected),
  };
}
