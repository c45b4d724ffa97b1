// The devices that a ResourceSlice publishes.

import { own } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { matchesNodeSelector } from "../selector.ts";
import type { AllocatedDevice, DeviceAttribute, DeviceTraits, NodeReach, ResourceSlice } from "../shapes/devices.ts";
import type { Node, Taint, Toleration } from "../shapes/node.ts";
import { isTolerated } from "../taints.ts";

export interface Device extends DeviceTraits {
  /** `driver/pool/name`. */
  id: string;
  name: string;
  slice: ResourceSlice;
}

export const deviceIdOf = ({ driver, pool, device }: Omit<AllocatedDevice, "request">): string =>
  `${driver}/${pool}/${device}`;

export const poolIdOf = ({ spec }: ResourceSlice): string => `${spec.driver}/${spec.pool.name}`;

export const devicesOf = memoByIdentity((slice: ResourceSlice): Device[] => {
  const { driver, pool, devices = [], perDeviceNodeSelection, nodeName, nodeSelector } = slice.spec;
  return devices.map(({ basic, ...device }) => ({
    ...device,
    ...basic,
    ...(!perDeviceNodeSelection && { nodeName, nodeSelector }),
    id: deviceIdOf({ driver, pool: pool.name, device: device.name }),
    slice,
  }));
});

export const reaches = ({ nodeName, nodeSelector }: NodeReach, node: Node): boolean =>
  nodeName ? nodeName === node.metadata.name : matchesNodeSelector(nodeSelector, node);

/** A name without a domain is in its driver's. */
export function attributeOf({ attributes, slice }: Device, qualifiedName: string): DeviceAttribute | undefined {
  const [domain, name = ""] = qualifiedName.split("/");
  return own(attributes, qualifiedName) ?? (domain === slice.spec.driver ? own(attributes, name) : undefined);
}

export const untoleratedTaints = ({ taints = [] }: Device, tolerations: readonly Toleration[] | undefined): Taint[] =>
  taints.filter((taint) => ["NoSchedule", "NoExecute"].includes(taint.effect) && !isTolerated(taint, tolerations));
