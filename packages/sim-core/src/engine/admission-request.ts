import type { Refusal } from "../api/admission.ts";
import type { KubeObject } from "../api/shapes/meta.ts";

export interface AdmissionRequest {
  operation: "CREATE" | "UPDATE";
  /** With `generateName`, its `name` is empty until mutation is over. */
  object: KubeObject;
  oldObject?: KubeObject;
  /** A service account in `kube-system`, such as `replicaset-controller`, or a whole user name; absent for the user. */
  requester?: string;
  /** Who the user is, where the scenario says so. Admission fills this in. */
  user?: User;
}

export interface User {
  name: string;
  groups: readonly string[];
}

export type Subresource = "eviction" | "scale" | "binding";

/** Any request, those that only policies and webhooks judge included. On DELETE both objects are the one that goes. */
export interface PolicyRequest extends Omit<AdmissionRequest, "operation"> {
  operation: AdmissionRequest["operation"] | "DELETE";
  /** `object` is then the Eviction, the Scale or the Binding. */
  subresource?: { name: Subresource; parent: KubeObject };
  /** Of a DELETE. */
  options?: { gracePeriodSeconds?: number; propagationPolicy?: string };
}

/** The stored object that the request is about. */
export const targetOf = ({ object, subresource }: PolicyRequest): KubeObject => subresource?.parent ?? object;

export const serviceAccountUser = (namespace: string, name: string): string =>
  `system:serviceaccount:${namespace}:${name}`;

export type Answer<T = KubeObject> = { admitted: true; object: T } | Refusal;
