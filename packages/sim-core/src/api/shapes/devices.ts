// The kinds of resource.k8s.io. They differ between versions only where v1beta1 is named.

import type { KubeObject, Labels, Quantity } from "./meta.ts";
import type { NodeSelector, Taint, Toleration } from "./node.ts";

export interface DeviceSelector {
  cel?: { expression?: string };
}

export interface DeviceClass extends KubeObject {
  kind: "DeviceClass";
  spec?: { selectors?: DeviceSelector[]; extendedResourceName?: string };
}

export interface DeviceAttribute {
  int?: number;
  bool?: boolean;
  string?: string;
  version?: string;
}

/** The nodes from which something can be used. With neither field, all of them. */
export interface NodeReach {
  nodeName?: string;
  nodeSelector?: NodeSelector;
}

export interface DeviceTraits extends NodeReach {
  attributes?: Record<string, DeviceAttribute>;
  capacity?: Record<string, { value: Quantity }>;
  taints?: Taint[];
  consumesCounters?: unknown[];
  bindingConditions?: string[];
  bindsToNode?: boolean;
  allowMultipleAllocations?: boolean;
}

export interface ResourceSlice extends KubeObject {
  kind: "ResourceSlice";
  spec: NodeReach & {
    driver: string;
    pool: { name: string; generation?: number; resourceSliceCount?: number };
    perDeviceNodeSelection?: boolean;
    /** v1beta1 has the traits under `basic`. */
    devices?: (DeviceTraits & { name: string; basic?: DeviceTraits })[];
  };
}

export interface ExactRequest {
  deviceClassName?: string;
  selectors?: DeviceSelector[];
  allocationMode?: "ExactCount" | "All";
  count?: number;
  adminAccess?: boolean;
  tolerations?: Toleration[];
  capacity?: unknown;
}

/** v1beta1 has the fields of `exactly` in the request itself. */
export interface DeviceRequest extends ExactRequest {
  name: string;
  exactly?: ExactRequest;
  firstAvailable?: (ExactRequest & { name: string })[];
}

export interface DeviceConstraint {
  requests?: string[];
  matchAttribute?: string;
}

export interface ResourceClaimSpec {
  devices?: { requests?: DeviceRequest[]; constraints?: DeviceConstraint[] };
}

export interface AllocatedDevice {
  request: string;
  driver: string;
  pool: string;
  device: string;
  adminAccess?: boolean;
}

export interface ResourceClaim extends KubeObject {
  kind: "ResourceClaim";
  spec: ResourceClaimSpec;
  status?: {
    allocation?: { devices?: { results?: AllocatedDevice[] }; nodeSelector?: NodeSelector };
    reservedFor?: { resource: string; name: string; uid?: string }[];
  };
}

export interface ResourceClaimTemplate extends KubeObject {
  kind: "ResourceClaimTemplate";
  spec: { metadata?: { labels?: Labels; annotations?: Labels }; spec: ResourceClaimSpec };
}
