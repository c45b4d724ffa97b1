import type { KubeObject } from "./shapes/meta.ts";

/** These have no other fields, and the API server drops any that it is sent. */
const hasFixedFields = ({ apiVersion, kind }: KubeObject) =>
  kind === "Pod" ? apiVersion === "v1" : apiVersion === "apps/v1" && (kind === "ReplicaSet" || kind === "Deployment");

/** A copy with those parts. The kinds that change most all get one hidden class, and are not copied field by field. */
export function revised<T extends KubeObject>(
  object: T,
  metadata: T["metadata"],
  spec: T["spec"],
  status: T["status"],
): T {
  if (hasFixedFields(object)) return { apiVersion: object.apiVersion, kind: object.kind, metadata, spec, status } as T;
  return { ...object, metadata, ...(spec !== undefined && { spec }), ...(status !== object.status && { status }) };
}

export const withStatus = <T extends KubeObject>(object: T, status: T["status"]): T =>
  revised(object, object.metadata, object.spec, status);
