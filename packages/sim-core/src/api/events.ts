// Every event that a run can log, what it is logged on, and the data that goes with it. `Report` takes no other.
import type { Refusal, Write } from "./admission.ts";
import type { Ref } from "./ref.ts";
import type { KubeObject } from "./shapes/meta.ts";

/** A `Workload` is a Deployment, ReplicaSet, StatefulSet, DaemonSet, Job, CronJob or Rollout. */
export type EventSubject =
  | "Pod"
  | "Workload"
  | "Node"
  | "PersistentVolumeClaim"
  | "PodDisruptionBudget"
  | "HorizontalPodAutoscaler"
  | "ScaledObject"
  | "NodePool"
  | "ConfigMap"
  | "any object";

export const EVENT_REASONS = {
  Normal: {
    // The scheduler and the kubelet.
    Scheduled: ["Pod"],
    Preempted: ["Pod"],
    DeadlineExceeded: ["Pod"],
    // Workload controllers.
    ScalingReplicaSet: ["Workload"],
    RolloutCompleted: ["Workload"],
    PrimaryChanged: ["any object"],
    SuccessfulCreate: ["Workload"],
    SuccessfulDelete: ["Workload"],
    SucceededDaemonPod: ["Workload"],
    Completed: ["Workload"],
    Suspended: ["Workload"],
    Resumed: ["Workload"],
    JobAlreadyActive: ["Workload"],
    // Nodes and volumes.
    NodeReady: ["Node"],
    NodeNotReady: ["Node"],
    NodeSchedulable: ["Node"],
    NodeNotSchedulable: ["Node"],
    TaintManagerEviction: ["Pod"],
    WaitForFirstConsumer: ["PersistentVolumeClaim"],
    ProvisioningSucceeded: ["PersistentVolumeClaim"],
    FailedBinding: ["PersistentVolumeClaim"],
    // The cluster autoscaler, whose ConfigMap is cluster-autoscaler-status.
    TriggeredScaleUp: ["Pod"],
    NotTriggerScaleUp: ["Pod"],
    ScaledUpGroup: ["ConfigMap"],
    ScaleDown: ["Node", "Pod", "ConfigMap"],
    ScaleDownEmpty: ["ConfigMap"],
    DeleteUnregistered: ["ConfigMap"],
    // Karpenter.
    Nominated: ["Pod"],
    DisruptionBlocked: ["Node", "NodePool"],
    Unconsolidatable: ["Node"],
    DisruptionTerminating: ["Node"],
    Evicted: ["Pod"],
    Disrupted: ["Pod"],
    // Pod autoscalers.
    SuccessfulRescale: ["HorizontalPodAutoscaler"],
    KEDAScaleTargetActivated: ["ScaledObject"],
    KEDAScaleTargetDeactivated: ["ScaledObject"],
    EvictedByVPA: ["Pod"],
    // The descheduler gives the name of its plugin.
    HighNodeUtilization: ["Pod"],
    LowNodeUtilization: ["Pod"],
    RemoveDuplicates: ["Pod"],
    RemovePodsHavingTooManyRestarts: ["Pod"],
    RemovePodsViolatingInterPodAntiAffinity: ["Pod"],
    RemovePodsViolatingNodeAffinity: ["Pod"],
    RemovePodsViolatingNodeTaints: ["Pod"],
    RemovePodsViolatingTopologySpreadConstraint: ["Pod"],
  },
  Warning: {
    // The scheduler and the kubelet.
    FailedScheduling: ["Pod"],
    Unhealthy: ["Pod"],
    BackOff: ["Pod"],
    Evicted: ["Pod"],
    Failed: ["Pod"],
    FailedMount: ["Pod"],
    NodeAffinity: ["Pod"],
    NodePorts: ["Pod"],
    TaintToleration: ["Pod"],
    OutOfcpu: ["Pod"],
    OutOfmemory: ["Pod"],
    OutOfpods: ["Pod"],
    "OutOfephemeral-storage": ["Pod"],
    // Workload controllers.
    FailedCreate: ["Workload"],
    FailedDelete: ["Workload"],
    ReplicaSetCreateError: ["Workload"],
    FailedDaemonPod: ["Workload"],
    BackoffLimitExceeded: ["Workload"],
    DeadlineExceeded: ["Workload"],
    PodFailurePolicy: ["Workload"],
    FailedIndexes: ["Workload"],
    MaxFailedIndexesExceeded: ["Workload"],
    CalculateExpectedPodCountFailed: ["PodDisruptionBudget"],
    // Nodes and volumes.
    NodeNotReady: ["Pod"],
    FailedAttachVolume: ["Pod"],
    FailedBinding: ["PersistentVolumeClaim", "Pod"],
    FailedResourceClaimCreation: ["Pod"],
    ProvisioningFailed: ["PersistentVolumeClaim"],
    VolumeMismatch: ["PersistentVolumeClaim"],
    // The cluster autoscaler.
    ClusterUnhealthy: ["ConfigMap"],
    FailedToScaleUpGroup: ["ConfigMap"],
    MaxNodesTotalReached: ["ConfigMap"],
    ScaleUpTimedOut: ["ConfigMap"],
    ScaleDownFailed: ["Node", "Pod"],
    // Karpenter, which also gives FailedScheduling.
    InsufficientCapacityError: ["NodePool"],
    NoCompatibleInstanceTypes: ["NodePool"],
    SpotInterrupted: ["Node"],
    // Pod autoscalers.
    FailedRescale: ["HorizontalPodAutoscaler"],
    KEDAScaleTargetActivationFailed: ["ScaledObject"],
    KEDAScaleTargetDeactivationFailed: ["ScaledObject"],
    // Admission.
    PolicyError: ["any object"],
    Refused: ["any object"],
  },
} as const satisfies Record<string, Record<string, readonly EventSubject[]>>;

export type NormalReason = keyof typeof EVENT_REASONS.Normal;

/** The kubelet names whichever resource a node is out of. */
export type WarningReason = keyof typeof EVENT_REASONS.Warning | `OutOf${string}`;

export type NoteReason =
  // The timeline and the record of changes.
  | "Action"
  | "Changed"
  // Admission and workloads.
  | "AdmissionLatency"
  | "Mutated"
  | "PolicyApplied"
  | "RequestRefused"
  | "WebhookFailed"
  | "ProgressDeadlineExceeded"
  | "Recreated"
  | "ReplicaSetRefused"
  // Nodes.
  | `Drain${"Started" | "Finished" | "Abandoned"}`
  | "Evicted"
  | "EvictionRefused"
  | "NodeAdded"
  | "Launched"
  | "LaunchAbandoned"
  | "DisruptionDecided"
  | "SpotInterruption"
  | "MachineReclaimed"
  | "DeadNodeDeleted"
  | "NodeUpgraded"
  | "SurgeNodeReady"
  | "UpgradeSkipped"
  | "ZoneRecovered"
  | "PodCollected"
  | "ServingResumed"
  | "ServingStopped"
  // Pod autoscalers and the descheduler.
  | "BelowMinimum"
  | "Paused"
  | "MetricUnusable"
  | "ChosenForEviction"
  | "ChosenForResize"
  | `Resize${string}`;

/** A `Note` is simsched's own; the other two are Kubernetes events, with Kubernetes' reasons and messages. */
export type EventKind =
  | { type: "Normal"; reason: NormalReason }
  | { type: "Warning"; reason: WarningReason }
  | { type: "Note"; reason: NoteReason };

type RefusalDetail = Pick<Refusal, "rule" | "message">;

/** By reason: what programs read of an event. Nothing reads its message. */
export interface EventDetails {
  /** `feasible` is how many nodes the scheduler found for the pod. */
  Scheduled: { node: string; feasible: number };
  /** `summary` is the message without what PostFilter adds, and `reasons` has the commonest first. Karpenter's has none. */
  FailedScheduling: { summary: string; reasons: readonly { plugin: string; reason: string }[] } | undefined;
  Preempted: { preemptor: Ref; node: string };
  FailedCreate: RefusalDetail;
  ReplicaSetCreateError: RefusalDetail;
  Refused: RefusalDetail;
  Mutated: { writes: readonly Write[] };
  AdmissionLatency: { latencyMs: number };
  ServingStopped: { pods: Ref[] };
  ServingResumed: { pods: Ref[] };
  DisruptionDecided: { reason: "Empty" | "Drifted" | "Underutilized" };
  TriggeredScaleUp: { groups: readonly string[] };
  /** A write to a pod, a node or a workload. `object` is `after`, or else `before`. */
  Changed: { ref: Ref; before?: KubeObject; after?: KubeObject; object: KubeObject; workload: Ref };
}

/** What an event of that reason must have. */
export type WithDetail<Reason> = [Reason] extends [keyof EventDetails]
  ? { detail: EventDetails[Reason] }
  : { detail?: never };
