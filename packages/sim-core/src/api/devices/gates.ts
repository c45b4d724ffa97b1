// Gates of resource claims that the objects of a cluster show to be on, before the version that turns them on.

import type { Features } from "../features.ts";
import type { DeviceClass, ResourceSlice } from "../shapes/devices.ts";
import type { KubeObject } from "../shapes/meta.ts";
import { DEVICE_CLASS, DEVICE_KINDS, RESOURCE_SLICE } from "./claims.ts";
import { devicesOf } from "./slices.ts";

export function withGatesShownBy(objects: readonly KubeObject[], features: Features): Features {
  const relevant = objects.filter(({ kind }) => DEVICE_KINDS.includes(kind));
  if (relevant.length === 0) return features;
  // An API server drops the fields of a gate that is off, so only what it has stored is evidence.
  const stored = <T extends KubeObject>(kind: T["kind"]) =>
    relevant.filter((object): object is T => object.kind === kind && object.metadata.uid !== undefined);
  return {
    ...features,
    dynamicResourceAllocation: true,
    extendedResourcesFromClasses:
      features.extendedResourcesFromClasses ||
      stored<DeviceClass>(DEVICE_CLASS).some(({ spec }) => spec?.extendedResourceName),
    deviceTaints:
      features.deviceTaints ||
      stored<ResourceSlice>(RESOURCE_SLICE).some((slice) => devicesOf(slice).some(({ taints }) => taints?.length)),
  };
}
