// Whether an object can be read at all: the types of the fields that are simulated, and the parts that must be there.
// What the API server reads and then refuses is in `validate.ts`.
import type { Problem } from "../../support/input-error.ts";
import { own } from "../../support/json.ts";
import { isKnownKind } from "../kinds.ts";
import { refOf } from "../ref.ts";
import type { KubeObject } from "../shapes/meta.ts";
import { ANY_OBJECT, SHAPE_BY_KIND } from "./kind-shapes.ts";

/** A null counts as absent. */
export function shapeProblems(object: KubeObject): Problem[] {
  const isReadable = typeof object.apiVersion === "string" && typeof object.kind === "string";
  const shape = (isReadable && isKnownKind(object) && own(SHAPE_BY_KIND, object.kind)) || ANY_OBJECT;
  const problems = shape(object) ?? [];
  const isNamed = isReadable && typeof object.metadata?.name === "string";
  return problems.map((problem) => (isNamed ? { ...problem, object: refOf(object) } : problem));
}
