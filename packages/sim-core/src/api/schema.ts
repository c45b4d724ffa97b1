// The fields of the built-in kinds, read from the generated tables.

import type { FieldPath } from "../support/input-error.ts";
import { isMap, own } from "../support/json.ts";
import { memoByValue } from "../support/memo.ts";
import { DEFAULT_FEATURES, type Features } from "./features.ts";
import { addOnStruct, addOnTypeOf } from "./fields/add-ons.ts";
import { isInVersion, VERSIONED_FIELDS } from "./fields/by-version.ts";
import { MERGING, STRUCT_BY_KIND, STRUCTS } from "./generated/fields.ts";
import { isKnownKind, kindNamed } from "./kinds.ts";
import type { KubeObject } from "./shapes/meta.ts";
import { workloadKindOf } from "./workload-kind.ts";

/** What may be at one place in an object. */
export interface Schema {
  /** A struct's name, a scalar such as `string` or `quantity`, `[]T` for a list, or `{}T` for a map with free keys. */
  type: string;
  /** Of a list. */
  items?: Schema;
  /** Of a map with free keys. */
  values?: Schema;
  /** What identifies a list's entry in server-side apply. Empty for a set of scalars, absent if it is replaced whole. */
  listKeys?: readonly string[];
  /** The same in a strategic merge patch and in client-side apply, which use one key at most. */
  patchKeys?: readonly string[];
  /** A union, in which client-side apply clears the members that the manifest lacks. */
  retainKeys?: boolean;
  /** Server-side apply treats the map as one value. */
  atomic?: boolean;
}

export function schemaOfType(type: string): Schema {
  if (type.startsWith("[]")) return { type, items: schemaOfType(type.slice(2)) };
  if (type.startsWith("{}")) return { type, values: schemaOfType(type.slice(2)) };
  return { type, ...own(MERGING, type) };
}

/** Those of every version. Undefined unless the type is a struct. */
export const fieldsOf = memoByValue((type): ReadonlyMap<string, Schema> | undefined => {
  const generated = own(STRUCTS, type);
  const later = VERSIONED_FIELDS.filter((entry) => entry.struct === type && entry.type);
  const struct = generated
    ? { ...generated, ...Object.fromEntries(later.map((entry) => [entry.field, entry.type])) }
    : addOnStruct(type);
  const withMerging = (field: string) => ({ ...schemaOfType(struct![field]!), ...own(MERGING, `${type}.${field}`) });
  return struct && new Map(Object.keys(struct).map((field) => [field, withMerging(field)]));
});

/** Of any other kind, only the metadata is known. */
const CUSTOM_RESOURCE: Schema = { type: "any" };
const METADATA = schemaOfType("ObjectMeta");

/** A version that the tables lack, such as an older beta, has the fields of the preferred one. */
export function schemaOf({ apiVersion, kind }: Pick<KubeObject, "apiVersion" | "kind">): Schema {
  const preferred = isKnownKind({ apiVersion, kind }) ? kindNamed(kind)!.apiVersion : apiVersion;
  // The first beta of resource claims kept the fields of the last alpha.
  const alike = apiVersion === "resource.k8s.io/v1alpha3" ? "resource.k8s.io/v1beta1" : apiVersion;
  const struct = own(STRUCT_BY_KIND, `${alike}/${kind}`) ?? own(STRUCT_BY_KIND, `${preferred}/${kind}`);
  // A pod template is patched alike wherever it stands.
  const type = struct ?? (workloadKindOf(kind) && addOnTypeOf({ apiVersion, kind }));
  return type ? schemaOfType(type) : CUSTOM_RESOURCE;
}

/** Undefined for a field that the tables lack. */
export function schemaAt(schema: Schema | undefined, key: string): Schema | undefined {
  if (schema === CUSTOM_RESOURCE) return key === "metadata" ? METADATA : undefined;
  return schema && (schema.values ?? fieldsOf(schema.type)?.get(key));
}

export interface UnknownField {
  path: FieldPath;
  /** The struct that lacks it. */
  struct: string;
  /** Another version of Kubernetes has it. */
  isOfOtherVersion: boolean;
}

/** As `schemaOf`, and also the names of the fields of the add-ons' kinds. */
export function outlineSchemaOf(object: KubeObject): Schema {
  const type = addOnTypeOf(object);
  return type ? schemaOfType(type) : schemaOf(object);
}

/** In the order in which the API server lists them. */
export function unknownFields(object: KubeObject, features: Features = DEFAULT_FEATURES): UnknownField[] {
  const found: UnknownField[] = [];
  function visit(value: unknown, schema: Schema, path: FieldPath): void {
    if (Array.isArray(value) && schema.items) {
      for (const [index, item] of value.entries()) visit(item, schema.items, [...path, index]);
    }
    if (!isMap(value)) return;
    for (const key of Object.keys(value).sort()) {
      const inner = schemaAt(schema, key);
      if (inner && isInVersion(schema.type, key, features)) visit(value[key], inner, [...path, key]);
      else if (value[key] !== undefined && fieldsOf(schema.type))
        found.push({ path: [...path, key], struct: schema.type, isOfOtherVersion: inner !== undefined });
    }
  }
  visit(object, outlineSchemaOf(object), []);
  return found;
}
