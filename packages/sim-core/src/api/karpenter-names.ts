// The labels, annotations and taints to which Karpenter gives a meaning.

import type { Typed } from "./shapes/meta.ts";
import type { Taint } from "./shapes/node.ts";

export const NODE_POOL_LABEL = "karpenter.sh/nodepool";
export const CAPACITY_TYPE_LABEL = "karpenter.sh/capacity-type";
export const REGISTERED_LABEL = "karpenter.sh/registered";
export const INITIALIZED_LABEL = "karpenter.sh/initialized";

export const DO_NOT_DISRUPT_ANNOTATION = "karpenter.sh/do-not-disrupt";
export const POOL_HASH_ANNOTATION = "karpenter.sh/nodepool-hash";

export const KARPENTER_FINALIZER = "karpenter.sh/termination";
export const DISRUPTED_TAINT: Taint = { key: "karpenter.sh/disrupted", effect: "NoSchedule" };

export const SPOT = "spot";
export const ON_DEMAND = "on-demand";

/** Before 1.0 its objects had other fields, and are not read. */
export const isBetaKarpenter = ({ apiVersion }: Typed): boolean =>
  /^karpenter\.(?:sh|k8s\.aws)\/v1beta1$/.test(apiVersion);

export const NODE_CLASS_KINDS = ["EC2NodeClass", "AKSNodeClass", "NodeClass"];
