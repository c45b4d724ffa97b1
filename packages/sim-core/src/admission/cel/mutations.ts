import { jsonPatch } from "../../api/patches/json-patch.ts";
import { PatchError } from "../../api/patches/patch-error.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { shapeProblems } from "../../api/validation/shape.ts";
import { type FieldPath, formatPath } from "../../support/input-error.ts";
import { deepEqual, isMap, type JsonMap } from "../../support/json.ts";
import { applyConfiguration } from "./apply-configuration.ts";
import type { Compiler, Expression } from "./compiler.ts";
import { CelError } from "./language/errors.ts";
import type { Meter } from "./language/meter.ts";
import { fromJson, Struct, toJson, type Value } from "./language/values.ts";
import type { CelScope } from "./scope.ts";
import type { MutationSpec } from "./specs.ts";

export interface Mutation {
  path: FieldPath;
  patchType: MutationSpec["patchType"];
  expression: Expression;
}

export function compileMutations(specs: MutationSpec[], compiler: Compiler): Mutation[] {
  return specs.map((spec, index) => {
    const path = ["spec", "mutations", index];
    const [field, { expression }] =
      spec.patchType === "JSONPatch" ? ["jsonPatch", spec.jsonPatch] : ["applyConfiguration", spec.applyConfiguration];
    return {
      path,
      patchType: spec.patchType,
      expression: compiler.expression(expression, [...path, field, "expression"]),
    };
  });
}

/** A struct inside `Object.spec`, in the field `containers`, must be an `Object.spec.containers`. */
function misnamedTypes(value: Value, expected: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => misnamedTypes(item, expected));
  if (!(value instanceof Map)) return [];
  const inside = [...value].flatMap(([key, item]) => misnamedTypes(item, `${expected}.${key}`));
  if (!(value instanceof Struct) || value.typeName === expected) return inside;
  return [
    `unexpected type name "${value.typeName}", expected "${expected}", which matches field name path from root Object type`,
    ...inside,
  ];
}

function requireTypeNames(value: Value | undefined): void {
  const misnamed = value instanceof Struct ? misnamedTypes(value, value.typeName) : [];
  if (misnamed.length > 0) throw new PatchError(`type mismatch: ${misnamed.join("\n")}`);
}

function tryOperation(object: KubeObject, operation: JsonMap): KubeObject | PatchError {
  try {
    return jsonPatch(object, [operation]);
  } catch (error) {
    if (error instanceof PatchError) return error;
    throw error;
  }
}

/** Undefined for a test that fails, which quietly cancels the patch. Replacing a key that a map lacks adds it. */
function applyOperation(object: KubeObject, operation: JsonMap): KubeObject | undefined {
  const patched = tryOperation(object, operation);
  if (!(patched instanceof PatchError)) return patched;
  const { op, path } = operation;
  if (op === "test") return undefined;
  const key = String(path).split("/").at(-1)!;
  const added = /^-?\d*$/.test(key) ? patched : tryOperation(object, { value: null, ...operation, op: "add" });
  const hasParent = !(added instanceof PatchError);
  if (hasParent && op === "replace") return added;
  const reason =
    hasParent && op === "remove"
      ? `error in remove for path: '${path}': Unable to remove nonexistent key: ${key}: missing value`
      : patched.message.replace(
          /(?<=missing path: ).*/,
          () => `${op === "replace" ? path : `"${path}"`}: missing value`,
        );
  throw new PatchError(`JSON Patch: ${reason}`);
}

function applyOperations(object: KubeObject, value: Value, meter: Meter): KubeObject {
  if (!Array.isArray(value) || !value.every((item) => item instanceof Struct)) {
    throw new PatchError("type mismatch: JSONPatchType.expression should evaluate to array of JSONPatch");
  }
  const operations = toJson(value, meter) as JsonMap[];
  for (const operation of value) requireTypeNames(operation.get("value"));
  // Each operation copies the list or map that it edits, which those before it may have grown.
  meter.chargeText(operations.length ** 2);
  let patched = object;
  for (const operation of operations) {
    const next = applyOperation(patched, operation);
    if (next === undefined) return object;
    patched = next;
    // A copy shares its source, so without this charge a short patch could describe an immense object.
    if (operation.op === "copy") toJson(fromJson(patched), meter);
  }
  return patched;
}

function applyObject(object: KubeObject, value: Value, meter: Meter, replacesAtomic: boolean): KubeObject {
  if (!(value instanceof Struct)) throw new PatchError("unsupported return type from ApplyConfiguration expression");
  const configuration = toJson(value, meter) as JsonMap;
  requireTypeNames(value);
  try {
    return applyConfiguration(object, configuration, replacesAtomic);
  } catch (error) {
    throw error instanceof PatchError ? new PatchError(`error applying patch: ${error.message}`) : error;
  }
}

function requireShape(patched: KubeObject, { kind }: KubeObject): void {
  if (!isMap(patched) || !isMap(patched.metadata) || patched.kind !== kind)
    throw new PatchError(`the patched object is no longer a ${kind}`);
  const [problem] = shapeProblems(patched);
  if (problem)
    throw new PatchError(`the patched object is malformed: ${formatPath(problem.path ?? [])}: ${problem.message}`);
}

/** Gives the object itself when nothing changes. */
export function applyMutation(
  { patchType, expression }: Mutation,
  object: KubeObject,
  scope: CelScope,
  replacesAtomic = false,
): KubeObject | CelError {
  try {
    return scope.evaluate(expression, (value) => {
      const patched =
        patchType === "JSONPatch"
          ? applyOperations(object, value, scope.meter)
          : applyObject(object, value, scope.meter, replacesAtomic);
      if (deepEqual(patched, object)) return object;
      requireShape(patched, object);
      return patched;
    });
  } catch (error) {
    if (error instanceof PatchError) return new CelError(error.message);
    throw error;
  }
}
