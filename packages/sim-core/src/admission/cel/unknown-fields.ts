// A CEL mutation is read as a typed object, so a field that the API lacks is an error and is not just dropped.

import { unknownFields } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { FieldPath } from "../../support/input-error.ts";

/** Those that the user's own manifest had are no doing of the patch. */
export function addedUnknownFields(before: KubeObject, after: KubeObject): FieldPath[] {
  const inAnyEntry = (path: FieldPath) => path.filter((key) => typeof key === "string").join(".");
  const given = new Set(unknownFields(before).map(({ path }) => inAnyEntry(path)));
  return unknownFields(after)
    .map(({ path }) => path)
    .filter((path) => !given.has(inAnyEntry(path)));
}
