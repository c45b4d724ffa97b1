// Every kind of cause that simsched can name. `analysis/suggest/decisions.ts` must say what to do about each.

import type { RefusalCause } from "../api/admission.ts";

export const FILTER_PLUGINS = [
  "DynamicResources",
  "InterPodAffinity",
  "NodeAffinity",
  "NodePorts",
  "NodeResourcesFit",
  "NodeUnschedulable",
  "NodeVolumeLimits",
  "PodTopologySpread",
  "TaintToleration",
  "VolumeBinding",
  "VolumeRestrictions",
  "VolumeZone",
] as const;

/** Why the scheduler gives a pod no node. */
type SchedulingCause =
  (typeof FILTER_PLUGINS)[number] | "CustomPlugin" | "NoNodes" | "SchedulingGates" | "OtherScheduler";

export const causeOfPlugin = (name: string): SchedulingCause =>
  FILTER_PLUGINS.find((plugin) => plugin === name) ?? "CustomPlugin";

/** Why a pod that has a node does not become Ready, or does not go. */
type PodCause =
  | "NodeNotReady"
  | "NodePressure"
  | "Finalizers"
  | "ReadinessGates"
  | "NeverReady"
  | "CrashLoopBackOff"
  | "MissingObject"
  | "PersistentVolumeClaim"
  | "MultiAttach";

/** Why a rollout or a drain does not move on. */
type ProgressCause =
  | "RolloutStrategy"
  | "RolloutPaused"
  | "OrderedReady"
  | "PodDisruptionBudget"
  | "UnhealthyPodEvictionPolicy"
  | "DoNotDisrupt";

/** Why the Cluster Autoscaler adds no node. */
export type ScaleUpCause =
  | "SchedulingGates"
  | "DaemonSetPod"
  | "ExpendablePod"
  | "NominatedPod"
  | "FitsAlready"
  | "NewPodDelay"
  | "AutoscalerDown"
  | "ClusterUnhealthy"
  | "MaxNodesTotal"
  | "ClusterResourceLimit"
  | "NodeGroupMax"
  | "NodeGroupUnhealthy"
  | "NodeGroupBackoff"
  | "NodeGroupTemplate"
  | "NoNodeGroupFits"
  | "ZoneDown"
  | "StockOut"
  | "MaxNodeProvisionTime";

/** Why Karpenter adds no node. As kinds, these begin with `NodePool`. */
export type NodePoolReason =
  | "Limits"
  | "Requirements"
  | "VolumeRequirements"
  | "InstanceTypes"
  | "InstanceSize"
  | "MinValues"
  | "StockOut"
  | "Taints"
  | "HostPorts"
  | "Topology"
  | "StartupTaint"
  | "NotReady"
  | "NoNodePool"
  | "ExistingNode"
  | "KarpenterDown"
  | "DaemonSet"
  | "Ignored";

/** Why the Cluster Autoscaler or Karpenter keeps a node. */
export type StayCause =
  | "NotAutoscaled"
  | "ScaleDownDisabled"
  | "ScaleDownDisabledAnnotation"
  | "ScaleDownUnreadyDisabled"
  | "ClusterUnhealthy"
  | "NodeGroupMinSizeReached"
  | "MinimalResourceLimitExceeded"
  | "NotStarted"
  | "NotUnderutilized"
  | "NoPlaceToMovePods"
  | "RecentlyUnremovable"
  | "Cooldown"
  | "NotUnneededLongEnough"
  | "NotUnreadyLongEnough"
  | "ControllerNotFound"
  | "MinReplicasReached"
  | "NotReplicated"
  | "UnmovableKubeSystemPod"
  | "NotSafeToEvictAnnotation"
  | "LocalStorageRequested"
  | "NotEnoughPdb"
  | "KarpenterDown"
  | "NotInitialized"
  | "Nominated"
  | "DoNotDisrupt"
  | "PodDisruptionBudget"
  | "Budget"
  | "ConsolidationPolicy"
  | "ConsolidateAfter"
  | "NoCheaperNode"
  | "NeedsSeveralNodes"
  | "SpotToSpot"
  | "MinValues"
  | "Limits";

/** What goes wrong for good and leaves nothing waiting. */
export type LossCause = "JobFailed" | "BarePodLost" | "RequestRefused";

export type CauseKind =
  | SchedulingCause
  | RefusalCause
  | PodCause
  | ProgressCause
  | ScaleUpCause
  | `NodePool${NodePoolReason}`
  | StayCause
  | LossCause
  | "Loop"
  | "OperatorOwned";
