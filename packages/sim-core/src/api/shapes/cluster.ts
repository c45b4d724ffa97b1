// Objects that set the rules which pods live under.
import type { Condition, IntOrPercent, KubeObject, LabelSelector, Labels, Requirement, ResourceList } from "./meta.ts";
import type { Toleration } from "./node.ts";
import type { PreemptionPolicy } from "./pod.ts";

export interface Namespace extends KubeObject {
  kind: "Namespace";
}

export interface ConfigMap extends KubeObject {
  kind: "ConfigMap";
  data?: Record<string, string>;
}

export interface Service extends KubeObject {
  kind: "Service";
  spec?: { selector?: Labels };
}

export interface PriorityClass extends KubeObject {
  kind: "PriorityClass";
  value: number;
  globalDefault?: boolean;
  preemptionPolicy?: PreemptionPolicy;
}

export interface RuntimeClass extends KubeObject {
  kind: "RuntimeClass";
  overhead?: { podFixed?: ResourceList };
  scheduling?: { nodeSelector?: Labels; tolerations?: Toleration[] };
}

export interface PodDisruptionBudget extends KubeObject {
  kind: "PodDisruptionBudget";
  spec: {
    selector?: LabelSelector;
    minAvailable?: IntOrPercent;
    maxUnavailable?: IntOrPercent;
    unhealthyPodEvictionPolicy?: "IfHealthyBudget" | "AlwaysAllow";
  };
  status?: {
    expectedPods?: number;
    currentHealthy?: number;
    desiredHealthy?: number;
    disruptionsAllowed?: number;
    conditions?: Condition[];
  };
}

export interface LimitRangeItem {
  type: "Container" | "Pod" | "PersistentVolumeClaim";
  min?: ResourceList;
  max?: ResourceList;
  default?: ResourceList;
  defaultRequest?: ResourceList;
  maxLimitRequestRatio?: ResourceList;
}

export interface LimitRange extends KubeObject {
  kind: "LimitRange";
  spec: { limits?: LimitRangeItem[] };
}

export interface ResourceQuota extends KubeObject {
  kind: "ResourceQuota";
  spec: {
    hard?: ResourceList;
    scopes?: string[];
    scopeSelector?: { matchExpressions?: (Omit<Requirement, "key"> & { scopeName: string })[] };
  };
  status?: { hard?: ResourceList; used?: ResourceList };
}
