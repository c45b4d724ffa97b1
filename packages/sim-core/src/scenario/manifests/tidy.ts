// Takes out of a manifest what the simulation must never hold or has no use for.

import { groupOf, isKnownKind } from "../../api/kinds.ts";
import type { KubeObject, ObjectMeta } from "../../api/shapes/meta.ts";
import { blanked } from "../../api/validation/secret.ts";
import { LAST_APPLIED_ANNOTATION } from "../../api/well-known.ts";
import { hasNull, isMap, type JsonMap, setOwn } from "../../support/json.ts";

/** To the API server a null is an absent field. Parts without one are returned as they are. */
export function withoutNulls<T>(value: T): T {
  if (typeof value !== "object" || value === null || !hasNull(value)) return value;
  if (Array.isArray(value)) return value.filter((item) => item !== null).map(withoutNulls) as T;
  const copy: JsonMap = {};
  for (const key in value) if (value[key] !== null) setOwn<unknown>(copy, key, withoutNulls(value[key]));
  return copy as T;
}

function withoutBookkeeping(metadata: JsonMap): JsonMap {
  const { managedFields, annotations } = metadata;
  const hasLastApplied = isMap(annotations) && LAST_APPLIED_ANNOTATION in annotations;
  if (!managedFields && !hasLastApplied) return metadata;
  const { managedFields: _, ...kept } = metadata;
  if (!hasLastApplied) return kept;
  const { [LAST_APPLIED_ANNOTATION]: _applied, ...others } = annotations;
  return { ...kept, annotations: others };
}

/** Nulls stay in the body of a policy or a custom resource, where they can mean something. */
export function tidied(manifest: KubeObject): KubeObject {
  const given: unknown = manifest.metadata;
  const metadata: unknown = isMap(given) ? withoutNulls(withoutBookkeeping(given)) : {};
  const object = metadata === given ? manifest : { ...manifest, metadata: metadata as ObjectMeta };
  if (!isKnownKind(manifest) || groupOf(manifest.apiVersion).endsWith("kyverno.io")) return object;
  if (manifest.kind !== "Secret") return withoutNulls(object);
  return withoutNulls({ ...object, data: blanked(manifest, "data"), stringData: blanked(manifest, "stringData") });
}
