// What admission did to a request.

import type { FieldPath } from "../support/input-error.ts";
import type { Ref } from "./ref.ts";
import type { KubeObject, ResourceList } from "./shapes/meta.ts";

export interface FieldOfObject {
  object: Ref;
  path: FieldPath;
}

export type RefusalCause =
  | "ResourceQuota"
  | "CriticalPodQuota"
  | "LimitRange"
  | "PodSecurity"
  | "PriorityClass"
  | "Autopilot"
  /** A policy or a webhook says no. */
  | "Policy"
  /** A fail-closed webhook does not answer. */
  | "WebhookDown"
  | "MissingObject"
  | "PersistentVolumeClaim"
  | "NamespaceTerminating"
  | "Invalid"
  /** Helm or Argo CD gave up before it came to this object. */
  | "ReleaseStopped"
  | "RolloutPaused";

export interface Refusal {
  admitted: false;
  /** The API server's own text. */
  message: string;
  /** The admission step or policy rule that refused. */
  rule: string;
  kind: RefusalCause;
  /** A sentence on the cause, where the API server's text does not give it. */
  explanation?: string;
  /** Kinds and references whose change could change the answer. */
  waitsOn: string[];
  /** The same request may pass with nothing changed, as after a latency spike. */
  transient?: boolean;
  fields?: FieldOfObject[];
  /** What the request asked of the quota that it would exceed. */
  requested?: ResourceList;
}

/** What one rule did to an object. Its fields are diffed only when someone asks. */
export interface Write {
  /** A plugin's name, or a policy's reference with its rule. */
  rule: string;
  /** Where the rule is, if the user wrote it. */
  source?: FieldOfObject;
  before: KubeObject;
  after: KubeObject;
}
