// The objects that size and count pods.
import type { KubeObject, Quantity, ResourceList, Timestamp } from "./meta.ts";

export interface TargetReference {
  kind?: string;
  name: string;
}

export interface ContainerPolicy {
  containerName?: string;
  mode?: "Auto" | "Off";
  minAllowed?: ResourceList;
  maxAllowed?: ResourceList;
  controlledResources?: string[];
  controlledValues?: "RequestsAndLimits" | "RequestsOnly";
}

export interface ContainerRecommendation {
  containerName?: string;
  target?: ResourceList;
  lowerBound?: ResourceList;
  upperBound?: ResourceList;
}

export interface EvictionRequirement {
  resources: string[];
  changeRequirement: "TargetHigherThanRequests" | "TargetLowerThanRequests";
}

export type UpdateMode = "Off" | "Initial" | "Recreate" | "InPlaceOrRecreate" | "InPlace" | "Auto";

export interface VerticalPodAutoscaler extends KubeObject {
  kind: "VerticalPodAutoscaler";
  spec: {
    targetRef: TargetReference;
    updatePolicy?: { updateMode?: UpdateMode; minReplicas?: number; evictionRequirements?: EvictionRequirement[] };
    resourcePolicy?: { containerPolicies?: ContainerPolicy[] };
  };
  status?: { recommendation?: { containerRecommendations?: ContainerRecommendation[] } };
}

export interface MetricTarget {
  type?: "Utilization" | "AverageValue" | "Value";
  averageUtilization?: number;
  averageValue?: Quantity;
  value?: Quantity;
}

interface NamedMetric {
  metric: { name: string };
  target: MetricTarget;
  describedObject?: TargetReference;
}

export interface MetricSpec {
  resource?: { name: string; target: MetricTarget };
  containerResource?: { name: string; container: string; target: MetricTarget };
  pods?: NamedMetric;
  object?: NamedMetric;
  external?: NamedMetric;
}

export interface ScalingPolicy {
  type: "Pods" | "Percent";
  value: number;
  periodSeconds: number;
}

export interface ScalingRules {
  stabilizationWindowSeconds?: number;
  selectPolicy?: "Max" | "Min" | "Disabled";
  policies?: ScalingPolicy[];
  tolerance?: Quantity;
}

export interface ScalingBehavior {
  scaleUp?: ScalingRules;
  scaleDown?: ScalingRules;
}

export interface HorizontalPodAutoscaler extends KubeObject {
  kind: "HorizontalPodAutoscaler";
  spec: {
    scaleTargetRef: TargetReference;
    minReplicas?: number;
    maxReplicas: number;
    metrics?: MetricSpec[];
    behavior?: ScalingBehavior;
    /** Only in `autoscaling/v1`. */
    targetCPUUtilizationPercentage?: number;
  };
}

export interface Trigger {
  type: string;
  name?: string;
  metricType?: MetricTarget["type"];
  metadata?: Record<string, unknown>;
}

export interface ScaledObject extends KubeObject {
  kind: "ScaledObject";
  spec: {
    scaleTargetRef: TargetReference;
    pollingInterval?: number;
    cooldownPeriod?: number;
    initialCooldownPeriod?: number;
    idleReplicaCount?: number;
    minReplicaCount?: number;
    maxReplicaCount?: number;
    advanced?: {
      horizontalPodAutoscalerConfig?: { name?: string; behavior?: ScalingBehavior };
      scalingModifiers?: object;
    };
    triggers: Trigger[];
  };
  status?: { lastActiveTime?: Timestamp };
}
