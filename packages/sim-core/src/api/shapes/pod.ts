import type { Condition, KubeObject, LabelSelector, Labels, ResourceList, Timestamp } from "./meta.ts";
import type { NodeSelector, NodeSelectorTerm, Toleration } from "./node.ts";
import type { ClaimSpec, VolumeSources } from "./storage.ts";

export interface ResourceRequirements {
  requests?: ResourceList;
  limits?: ResourceList;
}

export interface ContainerPort {
  containerPort: number;
  hostPort?: number;
  hostIP?: string;
  protocol?: "TCP" | "UDP" | "SCTP";
}

export interface Probe {
  initialDelaySeconds?: number;
  periodSeconds?: number;
  successThreshold?: number;
}

/** YAML reads the second word of `[sleep, 5]` as a number. */
type Words = (string | number)[];

export interface LifecycleHandler {
  exec?: { command?: Words };
  sleep?: { seconds?: number };
}

export interface Lifecycle {
  postStart?: LifecycleHandler;
  preStop?: LifecycleHandler;
}

/** Of a ConfigMap or Secret in the pod's namespace. */
export interface ObjectUse {
  key?: string;
  items?: { key: string }[];
  name?: string;
  optional?: boolean;
}

export interface Container {
  name: string;
  image?: string;
  command?: Words;
  args?: Words;
  env?: { name: string; value?: string; valueFrom?: { configMapKeyRef?: ObjectUse; secretKeyRef?: ObjectUse } }[];
  envFrom?: { configMapRef?: ObjectUse; secretRef?: ObjectUse }[];
  volumeMounts?: { name: string }[];
  resources?: ResourceRequirements;
  ports?: ContainerPort[];
  /** `Always` makes an init container a sidecar. */
  restartPolicy?: string;
  startupProbe?: Probe;
  readinessProbe?: Probe;
  lifecycle?: Lifecycle;
}

export interface Volume extends VolumeSources {
  name: string;
  persistentVolumeClaim?: { claimName: string; readOnly?: boolean };
  ephemeral?: { volumeClaimTemplate?: { metadata?: TemplateMeta; spec: ClaimSpec } };
  emptyDir?: { medium?: string };
  image?: { reference?: string };
  configMap?: ObjectUse;
  secret?: { secretName?: string; optional?: boolean };
  projected?: { sources?: { configMap?: ObjectUse; secret?: ObjectUse }[] };
}

export interface NodeAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: NodeSelector;
  preferredDuringSchedulingIgnoredDuringExecution?: { weight: number; preference: NodeSelectorTerm }[];
}

export interface PodAffinityTerm {
  topologyKey: string;
  labelSelector?: LabelSelector;
  namespaces?: string[];
  namespaceSelector?: LabelSelector;
  matchLabelKeys?: string[];
  mismatchLabelKeys?: string[];
}

export interface PodAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: PodAffinityTerm[];
  preferredDuringSchedulingIgnoredDuringExecution?: { weight: number; podAffinityTerm: PodAffinityTerm }[];
}

export interface Affinity {
  nodeAffinity?: NodeAffinity;
  podAffinity?: PodAffinity;
  podAntiAffinity?: PodAffinity;
}

export interface TopologySpreadConstraint {
  maxSkew: number;
  topologyKey: string;
  whenUnsatisfiable: "DoNotSchedule" | "ScheduleAnyway";
  labelSelector?: LabelSelector;
  minDomains?: number;
  matchLabelKeys?: string[];
  nodeAffinityPolicy?: "Honor" | "Ignore";
  nodeTaintsPolicy?: "Honor" | "Ignore";
}

export type PreemptionPolicy = "PreemptLowerPriority" | "Never";

export interface PodResourceClaim {
  name: string;
  resourceClaimName?: string;
  resourceClaimTemplateName?: string;
}

export interface PodSpec {
  containers: Container[];
  initContainers?: Container[];
  resources?: ResourceRequirements;
  overhead?: ResourceList;
  resourceClaims?: PodResourceClaim[];
  volumes?: Volume[];
  nodeName?: string;
  nodeSelector?: Labels;
  affinity?: Affinity;
  tolerations?: Toleration[];
  topologySpreadConstraints?: TopologySpreadConstraint[];
  schedulerName?: string;
  schedulingGates?: { name: string }[];
  readinessGates?: { conditionType: string }[];
  serviceAccountName?: string;
  automountServiceAccountToken?: boolean;
  imagePullSecrets?: { name?: string }[];
  priorityClassName?: string;
  priority?: number;
  preemptionPolicy?: PreemptionPolicy;
  runtimeClassName?: string;
  hostNetwork?: boolean;
  restartPolicy?: "Always" | "OnFailure" | "Never";
  terminationGracePeriodSeconds?: number;
  activeDeadlineSeconds?: number;
}

export interface ContainerStatus {
  name: string;
  restartCount?: number;
  state?: { waiting?: { reason?: string } };
  resources?: ResourceRequirements;
  allocatedResources?: ResourceList;
}

export interface PodStatus {
  phase?: "Pending" | "Running" | "Succeeded" | "Failed" | "Unknown";
  conditions?: Condition[];
  reason?: string;
  message?: string;
  startTime?: Timestamp;
  nominatedNodeName?: string;
  resourceClaimStatuses?: { name: string; resourceClaimName?: string }[];
  extendedResourceClaimStatus?: { resourceClaimName: string };
  containerStatuses?: ContainerStatus[];
  initContainerStatuses?: ContainerStatus[];
}

export interface Pod extends KubeObject {
  kind: "Pod";
  spec: PodSpec;
  status: PodStatus;
}

export interface TemplateMeta {
  name?: string;
  labels?: Labels;
  annotations?: Labels;
  finalizers?: string[];
}

export interface PodTemplate {
  metadata?: TemplateMeta;
  spec: PodSpec;
}
