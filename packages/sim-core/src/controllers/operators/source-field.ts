// Nobody edits what an operator makes, so a report points at the field of the resource instead.

import type { FieldOfObject } from "../../api/admission.ts";
import { controllerRefOf, type Ref } from "../../api/ref.ts";
import type { World } from "../../engine/world.ts";
import { countOf } from "../../support/collections.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { canonicalJson, valueAt } from "../../support/json.ts";
import { withNumbersAsText } from "./fields.ts";
import { isOperated } from "./operator.ts";

/** A pod, its ReplicaSet, its Deployment and the resource. */
const LONGEST_LINEAGE = 4;

export function resourceAbove(world: World, ref: Ref | undefined, levels = LONGEST_LINEAGE): Ref | undefined {
  const object = ref === undefined || levels === 0 ? undefined : world.store.get(ref);
  if (!object) return undefined;
  return isOperated(world, ref!) ? ref : resourceAbove(world, controllerRefOf(object), levels - 1);
}

function* pathsIn(value: unknown, path: FieldPath): Generator<FieldPath> {
  yield path;
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value))
    yield* pathsIn(inner, [...path, Array.isArray(value) ? Number(key) : key]);
}

/** The one with the same name and value, in the part that is named most like the object. Else the field itself. */
export function sourceFieldOf(world: World, field: FieldOfObject): FieldOfObject {
  const { store } = world;
  const object = resourceAbove(world, field.object);
  const value = valueAt(store.get(field.object), field.path);
  if (!object || value === undefined) return field;
  const resource = store.get(object)!;
  const meaningOf = (part: unknown) => canonicalJson(withNumbersAsText(part));
  const likeness = (path: FieldPath) =>
    countOf(path, (key) => field.object.includes(`-${key}`) || key === field.path.at(-2));
  const [path] = [...pathsIn(resource.spec, ["spec"])]
    .filter((path) => path.at(-1) === field.path.at(-1) && meaningOf(valueAt(resource, path)) === meaningOf(value))
    .sort((a, b) => likeness(b) - likeness(a) || a.length - b.length);
  return path ? { object, path } : field;
}
