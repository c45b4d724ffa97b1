// Names and values with a fixed meaning that more than one component reads.

export const HOSTNAME_LABEL = "kubernetes.io/hostname";
export const ZONE_LABEL = "topology.kubernetes.io/zone";
export const REGION_LABEL = "topology.kubernetes.io/region";
export const INSTANCE_TYPE_LABEL = "node.kubernetes.io/instance-type";
export const ARCH_LABEL = "kubernetes.io/arch";
export const OS_LABEL = "kubernetes.io/os";
export const NAMESPACE_NAME_LABEL = "kubernetes.io/metadata.name";

export const UNSCHEDULABLE_TAINT = "node.kubernetes.io/unschedulable";
export const NOT_READY_TAINT = "node.kubernetes.io/not-ready";
export const UNREACHABLE_TAINT = "node.kubernetes.io/unreachable";

export const DEFAULT_GRACE_SECONDS = 30;
export const HIGHEST_USER_PRIORITY = 1_000_000_000;

/** The two fields of each kind of affinity. */
export const REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution";
export const PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution";

export const LAST_APPLIED_ANNOTATION = "kubectl.kubernetes.io/last-applied-configuration";
/** The name of a container follows. */
export const APP_ARMOR_ANNOTATION = "container.apparmor.security.beta.kubernetes.io/";
export const MIRROR_POD_ANNOTATION = "kubernetes.io/config.mirror";
/** The scheduler sets it on a claim that waits for its first consumer; the provisioner acts on it. */
export const SELECTED_NODE_ANNOTATION = "volume.kubernetes.io/selected-node";
/** A claim is bound once it has this and a `volumeName`. */
export const BIND_COMPLETED_ANNOTATION = "pv.kubernetes.io/bind-completed";

/** How cloud providers name a node's pool. A node belongs to the first of these that it has. */
export const PROVIDER_POOL_LABELS = [
  "cloud.google.com/gke-nodepool",
  "eks.amazonaws.com/nodegroup",
  "alpha.eksctl.io/nodegroup-name",
  "kubernetes.azure.com/agentpool",
  "agentpool",
  "kops.k8s.io/instancegroup",
  "doks.digitalocean.com/node-pool",
  "lke.linode.com/pool-id",
  "k8s.scaleway.com/pool-name",
  "hcloud/node-group",
  "worker.gardener.cloud/pool",
];

/** On a node: the autoscaled group that it belongs to. */
export const NODE_GROUP_ANNOTATION = "simsched/node-group";
/** On a node: what it costs to keep for an hour. */
export const NODE_COST_ANNOTATION = "simsched/cost-per-hour";

/** On a pod: behaviour that no manifest holds. */
export const STARTUP_ANNOTATION = "simsched/startup";
export const SHUTDOWN_ANNOTATION = "simsched/shutdown";
export const RUN_FOR_ANNOTATION = "simsched/run-for";
/** On a hook: how long a release waits for it, as `helm --timeout` says. */
export const HOOK_TIMEOUT_ANNOTATION = "simsched/hook-timeout";

export const FOREGROUND_FINALIZER = "foregroundDeletion";
export const ORPHAN_FINALIZER = "orphan";

export const BUILT_IN_JOB_MANAGER = "kubernetes.io/job-controller";

export const RESTARTED_AT_ANNOTATION = "kubectl.kubernetes.io/restartedAt";
