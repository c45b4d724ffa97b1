import type { Refusal } from "../api/admission.ts";
import type { KubeObject } from "../api/shapes/meta.ts";

export interface AdmissionRequest {
  operation: "CREATE" | "UPDATE";
  /** With `generateName`, its `name` is empty until mutation is over. */
  object: KubeObject;
  oldObject?: KubeObject;
  /** A controller's service account in `kube-system`, such as `replicaset-controller`; absent for the user. */
  requester?: string;
}

export type Answer<T = KubeObject> = { admitted: true; object: T } | Refusal;
