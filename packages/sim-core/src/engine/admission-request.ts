import type { KubeObject } from "../api/shapes/meta.ts";
import type { FieldOfObject } from "./blocker.ts";

export interface AdmissionRequest {
  operation: "CREATE" | "UPDATE";
  /** With `generateName`, its `name` is empty until mutation is over. */
  object: KubeObject;
  oldObject?: KubeObject;
  /** A controller's service account in `kube-system`, such as `replicaset-controller`; absent for the user. */
  requester?: string;
}

export interface Refusal {
  admitted: false;
  /** The API server's own text. */
  message: string;
  /** The admission step or policy rule that refused. */
  rule: string;
  /** Kinds and references whose change could change the answer. */
  waitsOn: string[];
  /** The same request may pass with nothing changed, as after a latency spike. */
  transient?: boolean;
  fields?: FieldOfObject[];
}

export type Answer<T = KubeObject> = { admitted: true; object: T } | Refusal;
