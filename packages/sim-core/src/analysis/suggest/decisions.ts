// What a person must decide about each kind of cause, for when no change that simsched can try is a fix.

import type { CauseKind } from "../../engine/causes.ts";
import type { CheckName } from "../../expectations/expectation.ts";

const SIZE =
  "Decide whether the pod needs all that it requests, and if so, whether to add nodes or move other pods away.";
const VOLUME_ZONE =
  "A bound volume stays in its zone. Decide whether to add room there, or to delete the claim and lose its data.";
const BUDGET =
  "Decide whether the workload may lose a pod for a while. If not, give it another replica or move it by hand.";
const DO_NOT_DISRUPT =
  "The pod or its node asks not to be disrupted. Decide when it may be, and remove the annotation then.";
const OUT_OF_STOCK =
  "The provider has no such machine. Decide which other types, zones or capacity types are acceptable.";
const DAEMON =
  "No node is added for a DaemonSet's pod. Decide whether to give it a higher priority, or to leave room for it on each node.";
const SPENDING =
  "A limit on the cluster's size has been reached. Decide whether to pay for more nodes or to run fewer pods.";
const POOL_RULES =
  "No NodePool offers what the pod asks for. Decide whether to widen a pool's requirements or the pod's.";
const UNHEALTHY = "The autoscaler does not act while too many nodes are not Ready. Repair or delete those nodes.";
const KARPENTER_DOWN = "Karpenter is not running. Give its pods nodes that it does not manage itself.";
const DISAGREEMENT =
  "The autoscaler believes that the pod fits on a node that the scheduler rules out. Compare the two with `simsched explain`.";
const WAITING =
  "This ends by itself after a delay. Decide whether the delay is acceptable, or shorten it in the settings.";
const KEPT_ON_PURPOSE = "A setting keeps the node on purpose. Decide whether it is still wanted.";
const UNMOVABLE = "A pod on the node may not be moved. Decide whether it is safe to evict, and annotate it if so.";
const NO_CHEAPER = "Karpenter finds no cheaper way to run these pods. Decide whether the pool may buy other types.";

/** The compiler keeps this complete, so that no cause is named without a word on what to do. */
export const DECISION_ON_CAUSE: Record<CauseKind, string> = {
  NodeResourcesFit: SIZE,
  NoNodes: "The input has no nodes. Add the cluster's, or describe them under `nodes`.",
  NodeAffinity:
    "No node has the labels that the pod asks for. Decide whether to label or add nodes, or to relax the rule.",
  TaintToleration: "Decide whether the pod may run on the tainted nodes. If not, it needs other nodes.",
  NodeUnschedulable: "The nodes that would take the pod are cordoned. Uncordon one, or add a node before you drain.",
  NodePorts: "Only one pod on a node can have a host port. Decide whether it needs one, or run fewer pods than nodes.",
  InterPodAffinity: "Decide whether the affinity rule must hold even if a pod then has no node. If so, add nodes.",
  PodTopologySpread:
    "Decide whether the spread must hold even if a pod then has no node. If so, add room in the emptiest domain.",
  VolumeBinding: VOLUME_ZONE,
  VolumeZone: VOLUME_ZONE,
  VolumeRestrictions: "Another pod has the volume. Decide which of the two should, or give each its own.",
  NodeVolumeLimits:
    "The nodes can attach no more volumes. Decide whether to add nodes or use a type that attaches more.",
  DynamicResources: "No node has the devices free. Decide whether to add such nodes or to free devices.",
  CustomPlugin:
    "A scheduler plugin of your own rules the nodes out. Decide whether the pod or the plugin should change.",
  SchedulingGates: "Find the controller that should remove the scheduling gate, and check that it runs.",
  OtherScheduler: "The pod names another scheduler. Check that it runs, or remove schedulerName.",

  ResourceQuota: "Decide whether the namespace may have more, or which of its workloads should request less.",
  CriticalPodQuota:
    "Decide whether the pod needs a system-critical class. If so, its namespace needs a quota for that class.",
  LimitRange: "The pod's requests or limits are outside the LimitRange. Decide which of the two is right.",
  PodSecurity: "Decide whether the pod can do without the privileges, or whether its namespace may have a lower level.",
  PriorityClass:
    "Create the PriorityClass that the pod names, or name one that exists. Only one class can be the default.",
  Autopilot: "Autopilot does not allow these requests. Decide whether to change them or the rule that needs them.",
  Policy: "A policy refuses the object. Decide whether the object should comply, or be given an exception.",
  WebhookDown: "Bring the webhook's pods back, or decide that requests may pass unchecked while they are away.",
  NamespaceTerminating: "The namespace is being deleted. Wait until it is gone and create it again, or use another.",
  Invalid: "The API server rejects the request. Correct the field; one that cannot change needs a new object.",
  ReleaseStopped: "The release stopped at an earlier step. Fix that step, and release again.",
  RequestRefused: "A request was refused. Decide whether the request or the rule that refused it is wrong.",
  MissingObject:
    "Something that the pods need was deleted or never made. Restore it, or stop naming it before you delete it.",
  PersistentVolumeClaim:
    "Check the claim and its StorageClass. Decide whether the claim can be replaced, with its data.",

  NodeNotReady:
    "Decide whether the node will come back. If it is off for good, delete it or taint it node.kubernetes.io/out-of-service.",
  NodePressure: "Free disk or memory on the node, or keep the pod off it.",
  Finalizers:
    "Find the controller that should remove the finalizer. If it is gone for good, decide whether its cleanup may be skipped.",
  ReadinessGates: "Find the controller that should set the readiness gate's condition, and check that it runs.",
  NeverReady: "The pods start and do not become Ready. Fix the application, or roll back.",
  CrashLoopBackOff: "The containers keep exiting. Fix the application, or run it as a Job if it is meant to end.",
  MultiAttach:
    "Only one node can have the volume. Decide whether the old pod may stop first, or use ReadWriteMany storage.",

  RolloutStrategy: "Decide whether the rollout may run a replica short, or needs room for one more pod.",
  RolloutPaused: "The rollout is paused or aborted. Decide whether to resume it, promote it or roll back.",
  OrderedReady: "The StatefulSet waits for a pod that is not Ready. If that pod has an old revision, delete it.",
  PodDisruptionBudget: BUDGET,
  UnhealthyPodEvictionPolicy:
    "The budget holds pods that are not Ready. Decide whether they may go: unhealthyPodEvictionPolicy: AlwaysAllow.",
  DoNotDisrupt: DO_NOT_DISRUPT,

  DaemonSetPod: DAEMON,
  ExpendablePod: "The autoscaler ignores pods of this priority. Decide whether this one is worth a node.",
  NominatedPod:
    "The pod waits for the pods that it preempted to stop. Decide whether their grace period can be shorter.",
  FitsAlready: DISAGREEMENT,
  NewPodDelay: WAITING,
  AutoscalerDown: "The autoscaler's own pod has no node. Give it a priority that gets it one.",
  ClusterUnhealthy: UNHEALTHY,
  NodeGroupUnhealthy: UNHEALTHY,
  MaxNodesTotal: SPENDING,
  ClusterResourceLimit: SPENDING,
  NodeGroupMax: SPENDING,
  NodeGroupBackoff:
    "A scale-up failed, and the group is left alone for a while. Decide whether another group should stand by.",
  NodeGroupTemplate: "The provider's description of the group differs from its real nodes. Correct the group's tags.",
  NoNodeGroupFits:
    "No node group has nodes that would take the pod. Decide whether to add such a group or to change the pod.",
  ZoneDown: "The group's zone is down. Decide which other zones the workload may run in, and give each a group.",
  StockOut: OUT_OF_STOCK,
  MaxNodeProvisionTime:
    "Nodes take longer to boot than the autoscaler waits. Speed them up, or raise max-node-provision-time.",

  NodePoolLimits: SPENDING,
  NodePoolRequirements: POOL_RULES,
  NodePoolInstanceTypes: POOL_RULES,
  NodePoolMinValues: POOL_RULES,
  NodePoolTopology: POOL_RULES,
  NodePoolTaints: "Decide whether the pod may tolerate the pool's taint, or needs a pool of its own.",
  NodePoolVolumeRequirements: VOLUME_ZONE,
  NodePoolInstanceSize: "No type in the pool is large enough. Decide whether to allow larger ones or to request less.",
  NodePoolStockOut: OUT_OF_STOCK,
  NodePoolHostPorts: "A DaemonSet has the pod's host port on every node. Decide which of the two should have it.",
  NodePoolStartupTaint: "Find what should remove the startup taint, and check that it runs.",
  NodePoolNotReady: "The NodePool buys no nodes. Check its node class, and whether it is meant to be static.",
  NodePoolNoNodePool: "Karpenter has no NodePool. Decide which machines it may buy.",
  NodePoolExistingNode: DISAGREEMENT,
  NodePoolKarpenterDown: KARPENTER_DOWN,
  NodePoolDaemonSet: DAEMON,
  NodePoolIgnored:
    "Karpenter passes over pods with this rule or volume. Change the pod, or give it nodes in another way.",

  NotAutoscaled: "The node is in no group or pool, so only you can remove it. Decide whether it is needed.",
  ScaleDownDisabled: KEPT_ON_PURPOSE,
  ScaleDownDisabledAnnotation: KEPT_ON_PURPOSE,
  ScaleDownUnreadyDisabled: KEPT_ON_PURPOSE,
  NodeGroupMinSizeReached: KEPT_ON_PURPOSE,
  MinimalResourceLimitExceeded: KEPT_ON_PURPOSE,
  ConsolidationPolicy: KEPT_ON_PURPOSE,
  Budget: KEPT_ON_PURPOSE,
  NotUnderutilized:
    "The nodes count as busy. Decide whether the pods can request less, or suit another machine type better.",
  NoPlaceToMovePods:
    "The node's pods fit nowhere else. Decide whether their requests or placement rules can be relaxed.",
  ControllerNotFound: UNMOVABLE,
  MinReplicasReached: UNMOVABLE,
  NotReplicated: UNMOVABLE,
  UnmovableKubeSystemPod: UNMOVABLE,
  NotSafeToEvictAnnotation: UNMOVABLE,
  LocalStorageRequested: UNMOVABLE,
  NotEnoughPdb: BUDGET,
  NotStarted: WAITING,
  NotInitialized: WAITING,
  Nominated: WAITING,
  RecentlyUnremovable: WAITING,
  Cooldown: WAITING,
  NotUnneededLongEnough: WAITING,
  NotUnreadyLongEnough: WAITING,
  ConsolidateAfter: WAITING,
  KarpenterDown: KARPENTER_DOWN,
  NoCheaperNode: NO_CHEAPER,
  NeedsSeveralNodes: NO_CHEAPER,
  SpotToSpot: NO_CHEAPER,
  MinValues: NO_CHEAPER,
  Limits: SPENDING,

  JobFailed: "The Job failed for good. Decide whether it may be retried, or needs a longer deadline.",
  BarePodLost:
    "Nothing replaces a pod that has no controller. Decide whether a Deployment, StatefulSet or Job should own it.",
  Loop: "Two controllers undo each other's work. Decide which one should own the field or the pod's place.",
  OperatorOwned:
    "An operator owns this and would undo a direct change. Look in its custom resource for a field that has the same effect.",
};

/** For an expectation that is violated although nothing waits. */
export const DECISION_ON_CHECK: Record<CheckName, string> = {
  available: "Decide how many replicas must stay Ready through this, and whether to pay for spare ones.",
  scheduled: "Decide whether the pods may wait that long, or whether to keep spare room for them.",
  rolledOut: "Decide whether the deadline can be longer, or the pods can become Ready sooner.",
  drained: "Decide whether the deadline can be longer, or the pods can stop and start sooner.",
  placed: "Decide whether that placement is a must. If so, require it in the pod, and make room there.",
  spread: "Decide whether that spread is a must. If so, require it in the pod, and make room in each domain.",
  evictions: "Decide whether the workload must be spared, and what should be evicted or bought in its place.",
  nodes: "Decide whether the bound on nodes is right for what the pods request.",
  cost: "Decide whether the pods can request less, or run on cheaper machines.",
  admitted: "Decide which policy should set the field, and check that it matches these pods.",
  admissionLatency: "Decide which policies can be made cheaper, or moved into the API server as CEL policies.",
  custom: "The check is your own. Decide from its message what should change.",
  event: "Find with `simsched explain` what gives or withholds the event, and decide whether that is wanted.",
};
