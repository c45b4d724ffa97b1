// Whether an object can be read at all: the types of its fields, and the parts that must be there.
// What the API server reads and then refuses is in `validate.ts`.
import type { Problem } from "../../support/input-error.ts";
import { own } from "../../support/json.ts";
import { memoByValue } from "../../support/memo.ts";
import { isBetaKarpenter } from "../karpenter-names.ts";
import { isKnownKind, kindNamed } from "../kinds.ts";
import { refOf } from "../ref.ts";
import { fieldsOf, schemaOf } from "../schema.ts";
import type { KubeObject } from "../shapes/meta.ts";
import { ADD_ON_SHAPES } from "./add-on-shapes.ts";
import { shapeOfType, structShape } from "./kind-shapes.ts";
import { allOf, map, type Shape, text } from "./shape-rules.ts";

const IDENTITY = { ...allOf(text, "apiVersion! kind!"), "metadata!": shapeOfType("ObjectMeta") };
const ANY_OBJECT = map(IDENTITY);

const shapeOfKind = memoByValue((kind): Shape => {
  const { type } = schemaOf(kindNamed(kind)!);
  const addOn = own(ADD_ON_SHAPES, kind);
  return fieldsOf(type) && !addOn ? structShape(type, IDENTITY) : map({ ...IDENTITY, ...addOn });
});

/** A null counts as absent. A field that the tables lack passes, since a newer cluster may have it. */
export function shapeProblems(object: KubeObject): Problem[] {
  const isReadable = typeof object.apiVersion === "string" && typeof object.kind === "string";
  const shape = isReadable && isKnownKind(object) && !isBetaKarpenter(object) ? shapeOfKind(object.kind) : ANY_OBJECT;
  const problems = shape(object) ?? [];
  const isNamed = isReadable && typeof object.metadata?.name === "string";
  return problems.map((problem) => (isNamed ? { ...problem, object: refOf(object) } : problem));
}
