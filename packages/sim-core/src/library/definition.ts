// The scenario format, for programs. It is spelled out so that the published types need no schema library.

/** In Go's syntax: `200ms`, `90s`, `1h30m`. */
export type Duration = string;
/** A duration, or a range from which each pod, node or entry gets its own: `5s..1m`. */
type TimeRange = string;
type Quantity = string | number;
type CountOrPercent = number | `${number}%`;
type Fields = Readonly<Record<string, unknown>>;
type Labels = Readonly<Record<string, string>>;
/** A label map, or a string as kubectl takes it: `pool=baseline,!spot`. */
type Selector = Labels | string;
/** A reference such as `deployment/shop/web`, or `all`; all but some; pods by label; or the replacements of evicted pods. */
type Target =
  string | { all: true; except?: readonly string[] } | { selector?: Selector; namespace?: string } | { evicted: true };

interface Machine {
  cpu: Quantity;
  memory: Quantity;
  pods?: number;
  resources?: Readonly<Record<string, Quantity>>;
  zone?: string | number;
  labels?: Labels;
  annotations?: Labels;
  /** As kubectl spells them: `dedicated=edge:NoSchedule`. */
  taints?: readonly (string | { key: string; value?: string; effect: string })[];
}

interface NodesDefinition extends Machine {
  name: string;
  /** With it, the nodes are named NAME-1, NAME-2 and so on. */
  count?: number;
  costPerHour?: number;
}

interface NodeGroupDefinition {
  name: string;
  min?: number;
  max: number;
  /** Nodes at the start; default `min`. */
  size?: number;
  bootTime?: TimeRange;
  costPerHour?: number;
  node?: Machine;
  /** What the autoscaler believes instead while the group is empty. */
  template?: Partial<Machine>;
  /** Nodes given elsewhere that belong to this group. */
  nodeSelector?: Selector;
  /** What the provider calls it, which the priority expander matches. */
  cloudName?: string;
}

type CapacityType = "on-demand" | "spot";

interface InstanceTypeDefinition extends Pick<Machine, "cpu" | "memory" | "pods" | "resources" | "labels"> {
  name: string;
  /** What a pool's limits count; default: the allocatable. */
  capacity?: Readonly<Record<string, Quantity>>;
  arch?: string;
  zones?: readonly string[];
  prices?: { [Type in CapacityType]?: number };
}

/** Of Karpenter's. A field that is left out stands for any value. */
interface Machines {
  capacityType?: CapacityType;
  zone?: string;
  instanceType?: string;
}

interface SpreadDefinition {
  topologyKey?: string;
  maxSkew?: number;
  whenUnsatisfiable?: "DoNotSchedule" | "ScheduleAnyway";
  minDomains?: number;
  labelSelector?: Selector | Fields;
  matchLabelKeys?: readonly string[];
  nodeAffinityPolicy?: "Honor" | "Ignore";
  nodeTaintsPolicy?: "Honor" | "Ignore";
}

interface WorkloadDefinition {
  name: string;
  namespace?: string;
  kind?: "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet" | "Job" | "CronJob" | "Rollout" | "Pod";
  replicas?: number;
  cpu?: Quantity;
  memory?: Quantity;
  resources?: Readonly<Record<string, Quantity>>;
  labels?: Labels;
  annotations?: Labels;
  /** The node of each pod that is already running at time 0. */
  runningOn?: readonly string[];
  age?: Duration;
  spread?: SpreadDefinition | readonly SpreadDefinition[];
  /** Merged into the pod spec. */
  pod?: Fields;
  /** Merged into the workload's spec. */
  spec?: Fields;
}

interface SettingsDefinition {
  /** `1.36` or `1.36.2`. */
  kubernetes?: string;
  podStartup?: TimeRange;
  podShutdown?: TimeRange;
  jobRunTime?: TimeRange;
  nodeMonitorGracePeriod?: Duration;
  /** Finalizers that no controller removes. */
  stuckFinalizers?: readonly string[];
  /** The fields of a KubeSchedulerConfiguration. */
  scheduler?: Fields;
  /** The cluster autoscaler's flags, by name. */
  autoscaler?: Fields;
  /** Karpenter's flags, by name. */
  karpenter?: Fields;
  cloud?: { deleteDeadNodesAfter?: Duration };
  admission?: Fields;
  vpa?: Fields;
  hpa?: Fields;
  descheduler?: Fields;
  autopilot?: Fields | boolean;
}

/** With one of `merge`, `strategic` and `json`. */
interface PatchDefinition {
  target: string;
  merge?: Fields;
  strategic?: Fields;
  json?: readonly Fields[];
}

/** With one action. */
interface TimelineDefinition {
  at: TimeRange;
  every?: Duration;
  name?: string;
  /** Manifests, or paths among the scenario's files. */
  apply?: string | object | readonly (string | object)[];
  delete?: string;
  restart?: string;
  scale?: { target: string; replicas: number };
  patch?: PatchDefinition;
  cordon?: string;
  uncordon?: string;
  drain?: string;
  upgrade?: {
    nodes?: Selector;
    surge?: CountOrPercent;
    maxUnavailable?: CountOrPercent;
    downtime?: Duration;
    drainTimeout?: Duration;
  };
  fail?: string;
  recover?: string;
  stockOut?: string | { group: string; failure?: "error" | "timeout" } | Machines;
  restock?: string | Machines;
  interrupt?: string | { nodes: Selector };
  resizeGroup?: { group: string; min?: number; max?: number };
  load?: Fields;
  recommend?: Fields;
  cutLink?: string;
  restoreLink?: string;
}

/** With one check. */
interface ExpectationDefinition {
  name: string;
  from?: Duration;
  until?: Duration;
  scheduled?: { target: Target; within: Duration };
  rolledOut?: { target: Target; within: Duration };
  available?: { target: Target; atLeast: CountOrPercent };
  placed?: { target: Target; nodeSelector?: Selector; atLeast?: CountOrPercent };
  spread?: { target: Target; topologyKey: string; maxSkew?: number; minDomains?: number };
  drained?: { node: string; within: Duration };
  evictions?: { target?: Target; atMost: number };
  nodes?: { group?: string; atLeast?: number; atMost?: number };
  cost?: { atMost: number };
  event?: {
    type?: "Normal" | "Warning";
    reason?: string;
    target?: Target;
    matches?: string;
    atLeast?: number;
    atMost?: number;
  };
  admitted?: { target: Target; field: string; equals?: unknown; contains?: unknown };
  admissionLatency?: { percentile?: number; atMost: Duration };
  /** `check` is a key of the `checks` option, and `with` is handed to that check. */
  custom?: { check: string; with?: unknown };
}

interface LayerDefinition {
  name: string;
  description?: string;
  seed?: number;
  until?: Duration;
  startsAt?: string;
  /** Files or folders among the scenario's files. */
  include?: readonly string[];
  /** Files of manifests to apply once the rest has settled. */
  apply?: readonly string[];
  /** Kubernetes manifests. */
  objects?: readonly object[];
  nodes?: readonly NodesDefinition[];
  nodeGroups?: readonly NodeGroupDefinition[];
  instanceTypes?: readonly InstanceTypeDefinition[];
  workloads?: readonly WorkloadDefinition[];
  settings?: SettingsDefinition;
  timeline?: readonly TimelineDefinition[];
  expect?: readonly ExpectationDefinition[];
  violates?: readonly string[];
  sometimesViolates?: readonly string[];
  assume?: readonly string[];
  patch?: readonly PatchDefinition[];
  remove?: readonly string[];
  /** Inherited lists to drop, such as `timeline`. */
  replace?: readonly string[];
}

interface VariantDefinition extends LayerDefinition {
  extends?: string;
  /** The variant whose fix this one tries under other conditions; `base` if it has no fix. */
  sameFixAs?: string;
}

/** A scenario as in a file, except that `apiVersion` and `kind` may be left out. */
export interface ScenarioDefinition extends LayerDefinition {
  apiVersion?: "simsched/v1";
  kind?: "Scenario";
  variants?: readonly VariantDefinition[];
}
