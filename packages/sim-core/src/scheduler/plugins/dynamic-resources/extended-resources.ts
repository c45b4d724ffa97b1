// Extended resources that a DeviceClass serves, on nodes whose allocatable lacks them.

import { CLASS_RESOURCE_PREFIX, DEVICE_CLASS } from "../../../api/devices/claims.ts";
import type { Features } from "../../../api/features.ts";
import { exactMillis } from "../../../api/quantity.ts";
import type { DeviceClass } from "../../../api/shapes/devices.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { compareText, own } from "../../../support/json.ts";
import { schedulingRequestsOf } from "../../cache/pod-requests.ts";
import { derivedFrom } from "./inventory.ts";

export interface ServedResource {
  resource: string;
  deviceClassName: string;
  count: number;
}

/** Of classes that serve one resource the newest wins, and then the first by name. */
const winnerLast = ({ metadata: a }: DeviceClass, { metadata: b }: DeviceClass) =>
  compareText(a.creationTimestamp ?? "", b.creationTimestamp ?? "") || compareText(b.name, a.name);

const classesByResource = derivedFrom(DEVICE_CLASS, (classes: DeviceClass[]) => {
  const entries = classes
    .sort(winnerLast)
    .flatMap(({ metadata: { name }, spec }) =>
      [spec?.extendedResourceName, CLASS_RESOURCE_PREFIX + name].map((resource) => [resource, name] as const),
    );
  return new Map(entries);
});

export function servedResourcesOf(pod: Pod, store: StoreReader, features: Features): ServedResource[] {
  const others = features.extendedResourcesFromClasses && schedulingRequestsOf(pod).others;
  return Object.entries(others || {}).flatMap(([resource, count]) => {
    const deviceClassName = resource.includes("/") && classesByResource(store).get(resource);
    return deviceClassName ? [{ resource, deviceClassName, count }] : [];
  });
}

/** Those that no device plugin of the node provides. */
export const leftToClasses = (served: readonly ServedResource[], node: Node): ServedResource[] =>
  served.filter(({ resource }) => exactMillis(own(node.status.allocatable, resource) ?? 0) === 0n);
