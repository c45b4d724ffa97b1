import type { Condition, KubeObject, Labels, Quantity, Requirement, ResourceList, Timestamp } from "./meta.ts";
import type { Taint } from "./node.ts";

export interface PoolRequirement extends Omit<Requirement, "operator"> {
  operator: Requirement["operator"] | "Gte" | "Lte";
  minValues?: number;
}

export interface NodeClaimSpec {
  nodeClassRef?: { group?: string; kind?: string; name: string };
  requirements?: PoolRequirement[];
  taints?: Taint[];
  startupTaints?: Taint[];
  /** A duration, or `Never`. */
  expireAfter?: string;
  terminationGracePeriod?: string;
}

export type DisruptionReason = "Empty" | "Drifted" | "Underutilized";

export interface NodePoolBudget {
  /** A count or a percentage. */
  nodes?: string;
  reasons?: DisruptionReason[];
  schedule?: string;
  duration?: string;
}

export interface NodePool extends KubeObject {
  kind: "NodePool";
  spec: {
    template: { metadata?: { labels?: Labels; annotations?: Labels }; spec: NodeClaimSpec };
    disruption?: {
      consolidationPolicy?: "WhenEmpty" | "WhenEmptyOrUnderutilized";
      /** A duration, or `Never`. */
      consolidateAfter?: string;
      budgets?: NodePoolBudget[];
    };
    limits?: ResourceList;
    weight?: number;
    /** Makes it a static pool, which keeps that many nodes whatever the pods ask. */
    replicas?: number;
  };
  status?: { conditions?: Condition[] };
}

export interface NodeClaim extends KubeObject {
  kind: "NodeClaim";
  spec?: NodeClaimSpec;
  status?: {
    nodeName?: string;
    capacity?: ResourceList;
    allocatable?: ResourceList;
    lastPodEventTime?: Timestamp;
    conditions?: Condition[];
  };
}

export interface NodeOverlay extends KubeObject {
  kind: "NodeOverlay";
  spec: {
    requirements?: PoolRequirement[];
    weight?: number;
    price?: string;
    priceAdjustment?: string;
    capacity?: ResourceList;
  };
}

/** The fields of an EC2NodeClass that decide where a node starts and what it offers. */
export interface NodeClass extends KubeObject {
  spec?: {
    amiFamily?: string;
    amiSelectorTerms?: { alias?: string }[];
    kubelet?: {
      maxPods?: number;
      podsPerCore?: number;
      kubeReserved?: ResourceList;
      systemReserved?: ResourceList;
      evictionHard?: Record<string, string>;
    };
    blockDeviceMappings?: { deviceName?: string; rootVolume?: boolean; ebs?: { volumeSize?: Quantity } }[];
    instanceStorePolicy?: string;
    capacityReservationSelectorTerms?: unknown[];
    /** EKS Auto Mode's. */
    ephemeralStorage?: { size?: Quantity };
  };
  status?: { conditions?: Condition[]; subnets?: { zone?: string }[] };
}
