// Objects stay plain data; where each was written is kept beside it.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { FieldPath, Problem } from "../../support/input-error.ts";
import { Origin } from "../text/origin.ts";

/** The manifest itself, or for a shorthand or a patch, what wrote each field. */
type Provenance = Origin | ((path: FieldPath) => Origin);

const provenances = new WeakMap<KubeObject, Provenance>();

export function withProvenance<T extends KubeObject>(object: T, provenance: Provenance): T {
  provenances.set(object, provenance);
  return object;
}

export function originOf(object: KubeObject, path: FieldPath = []): Origin {
  const provenance = provenances.get(object) ?? new Origin();
  return provenance instanceof Origin ? provenance.at(...path) : provenance(path);
}

/** A copy with other metadata, which is still found where the original was written. */
export function withMetadata<T extends KubeObject>(object: T, metadata: Partial<KubeObject["metadata"]>): T {
  return withProvenance({ ...object, metadata: { ...object.metadata, ...metadata } }, (path) => originOf(object, path));
}

export const problemIn = (object: KubeObject, problem: Problem, of?: "key"): Problem => ({
  ...problem,
  object: refOf(object),
  location: originOf(object, problem.path).location(of),
});
