// For the writes that every pod goes through. Elsewhere use `edits.ts`.
import type { KubeObject } from "./shapes/meta.ts";

/** A copy with those parts. */
export function revised<T extends KubeObject>(
  object: T,
  metadata: T["metadata"],
  spec: T["spec"],
  status: T["status"],
): T {
  return { ...object, metadata, ...(spec !== undefined && { spec }), ...(status !== object.status && { status }) };
}

export const withWholeStatus = <T extends KubeObject>(object: T, status: T["status"]): T =>
  revised(object, object.metadata, object.spec, status);
