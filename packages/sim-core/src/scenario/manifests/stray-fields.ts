// kubectl refuses every unknown field. This refuses those that are plainly a slip, and leaves the rest, which a newer
// cluster may know, to be reported.

import {
  fieldsOf,
  outlineSchemaOf,
  type Schema,
  schemaAt,
  type UnknownField,
  unknownFields,
} from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { type FieldPath, formatPath, type Problem } from "../../support/input-error.ts";
import { own } from "../../support/json.ts";
import { nearest } from "../../support/nearest.ts";
import { isDumped } from "./live.ts";

/** Structs that are all about placement or rollouts, so that every unknown field in them is a mistake. */
const PLACEMENT_STRUCT =
  /^(?:\w*Affinity(?:Term)?|(?:Label|Node)Selector\w*|PreferredSchedulingTerm|Toleration|TopologySpreadConstraint|ResourceRequirements|\w+(?:ment|SetUpdate)Strategy|RollingUpdate\w+)$/;
/** Levels up and down, together, within which a field's right place is sought. */
const FURTHEST_MOVE = 4;
/** Nobody means to write in these. */
const NOT_WRITTEN = new Set(["status", "managedFields", "ownerReferences", "ephemeralContainers"]);
const SAME_SPELLING: Record<string, string> = { validationFailureAction: "failureAction" };

interface Place {
  /** With `[]` for any entry of a list. */
  path: string[];
  schema: Schema;
}

function placesIn({ path, schema }: Place): Place[] {
  return [...(fieldsOf(schema.type) ?? [])]
    .filter(([field]) => !NOT_WRITTEN.has(field))
    .map(([field, inner]) => ({ path: [...path, inner.items ? `${field}[]` : field], schema: inner.items ?? inner }));
}

/** From the whole object down to the struct at that path. */
function placesAlong(object: KubeObject, path: FieldPath): Place[] {
  const places: Place[] = [{ path: [], schema: outlineSchemaOf(object) }];
  for (const key of path.filter((part) => typeof part === "string")) {
    const last = places.at(-1)!;
    const inner = schemaAt(last.schema, key)!;
    places.push({ path: [...last.path, inner.items ? `${key}[]` : key], schema: inner.items ?? inner });
  }
  return places;
}

/** The nearest place that has such a field. Of two that are as near, one further in comes first. */
function homeOf(key: string, object: KubeObject, path: FieldPath): Place | undefined {
  const outwards = placesAlong(object, path).reverse();
  let ring: Place[] = [];
  for (let moves = 0; moves <= FURTHEST_MOVE; moves++) {
    ring = [...ring.flatMap(placesIn), ...outwards.slice(moves, moves + 1)];
    const home = ring.find(({ schema }) => fieldsOf(schema.type)?.has(key));
    if (home) return home;
  }
  return undefined;
}

function mendFor(object: KubeObject, { path, struct }: UnknownField): string | undefined {
  const key = String(path.at(-1));
  const fields = [...fieldsOf(struct)!.keys()];
  const misspelt =
    nearest(key, fields, 1) ?? fields.find((field) => [`${key}Name`, own(SAME_SPELLING, key)].includes(field));
  const home = misspelt ? undefined : homeOf(key, object, path.slice(0, -1));
  if (home)
    return `It belongs ${home.path.length > 0 ? `under ${home.path.join(".")}` : "at the top"}; check the indentation.`;
  const meant = misspelt ?? nearest(key, fields, key.length < 6 ? 1 : key.length < 16 ? 2 : 3);
  if (meant) return `Did you mean ${meant}?`;
  return PLACEMENT_STRUCT.test(struct) ? `The fields of ${struct} are: ${fields.join(", ")}.` : undefined;
}

/** Of other kinds only the metadata is known, and some of those are no API objects. */
export const isChecked = (object: KubeObject): boolean => fieldsOf(outlineSchemaOf(object).type) !== undefined;

/** Those that look like a slip, whoever wrote them. */
export const slipsIn = (object: KubeObject): Problem[] =>
  (isChecked(object) ? unknownFields(object) : []).flatMap((field) => {
    const mend = !field.isOfOtherVersion && mendFor(object, field);
    return mend ? [{ path: field.path, message: "unknown field", mend }] : [];
  });

/** A dump is never refused. `unpatched` is the object before a patch, which answers for what it adds. */
export function strayFields(object: KubeObject, unpatched?: KubeObject): Problem[] {
  if (!unpatched) return isDumped(object) ? [] : slipsIn(object);
  const given = new Set(unknownFields(unpatched).map(({ path }) => formatPath(path)));
  return slipsIn(object).filter(({ path = [] }) => !given.has(formatPath(path)));
}
