// What every Kubernetes object has. The shapes in this folder name the fields that are simulated; objects keep the rest.

export type Labels = Record<string, string>;

/** `"500m"`, `"1.5Gi"` or a bare number, as written in a manifest. */
export type Quantity = string | number;
export type ResourceList = Record<string, Quantity>;

/** A count, or a percentage such as `"25%"`. */
export type IntOrPercent = number | string;

/** RFC 3339 in UTC with whole seconds, so that timestamps order as strings do. */
export type Timestamp = string;

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid?: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ObjectMeta {
  name: string;
  generateName?: string;
  /** Absent on cluster-scoped objects. */
  namespace?: string;
  uid?: string;
  generation?: number;
  labels?: Labels;
  annotations?: Labels;
  ownerReferences?: OwnerReference[];
  finalizers?: string[];
  creationTimestamp?: Timestamp;
  deletionTimestamp?: Timestamp;
  deletionGracePeriodSeconds?: number;
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: ObjectMeta;
  spec?: unknown;
  status?: unknown;
}

export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  reason?: string;
  message?: string;
  lastTransitionTime?: Timestamp;
  lastUpdateTime?: Timestamp;
}

export interface Requirement {
  key: string;
  /** `Gt` and `Lt` are valid in node selectors only. */
  operator: "In" | "NotIn" | "Exists" | "DoesNotExist" | "Gt" | "Lt";
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

/** An object, or a reference to one that gives its type. */
export type Typed = Pick<KubeObject, "apiVersion" | "kind">;
