// A CEL mutation is read as a typed object, so a field that the API lacks is an error and is not just dropped.

import { isKnownKind } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { isMap, own } from "../../support/json.ts";
import { memoByValue } from "../../support/memo.ts";
import { FIELDS_BY_TYPE } from "./api-fields.ts";

const fieldsOf = memoByValue(
  (type) =>
    new Map(FIELDS_BY_TYPE[type]!.split(/\s+/).map((field) => field.split(":") as [string, string | undefined])),
);

function unknownIn(value: unknown, type: string, path: FieldPath): FieldPath[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => unknownIn(item, type, [...path, index]));
  if (!isMap(value)) return [];
  const fields = fieldsOf(type);
  return Object.keys(value)
    .sort()
    .flatMap((key) => {
      if (!fields.has(key)) return value[key] === undefined ? [] : [[...path, key]];
      const inner = fields.get(key);
      return inner ? unknownIn(value[key], inner, [...path, key]) : [];
    });
}

/** Of a kind whose fields are not listed, only the metadata is checked. */
export const unknownFields = (object: KubeObject): FieldPath[] =>
  isKnownKind(object) && own(FIELDS_BY_TYPE, object.kind)
    ? unknownIn(object, object.kind, [])
    : unknownIn(object.metadata, "ObjectMeta", ["metadata"]);

/** Those that the user's own manifest had are no doing of the patch. */
export function addedUnknownFields(before: KubeObject, after: KubeObject): FieldPath[] {
  const inAnyEntry = (path: FieldPath) => path.filter((key) => typeof key === "string").join(".");
  const given = new Set(unknownFields(before).map(inAnyEntry));
  return unknownFields(after).filter((path) => !given.has(inAnyEntry(path)));
}
