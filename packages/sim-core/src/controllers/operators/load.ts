// Finds the models that a run needs. One with no modelled resource loads nothing.

import { isKnownKind } from "../../api/kinds.ts";
import { makeRef, type Ref } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { serviceAccountUser } from "../../engine/admission-request.ts";
import type { Component } from "../../engine/component.ts";
import {
  type FieldPath,
  formatLocation,
  formatPath,
  InputError,
  type SourceLocation,
} from "../../support/input-error.ts";
import { own } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import type { Operators } from "./inputs.ts";
import { type Model, nameOfType, operatorModelSchema, typeNameOf } from "./model.ts";
import { operatorController } from "./operator.ts";
import { podGroupController } from "./pod-group-controller.ts";
import type { Inputs, Operator } from "./rendering.ts";
import { SHIPPED_MODELS } from "./shipped.ts";

export interface OperatorInput {
  /** The user's own, which are known to fit the schema. A later one replaces an earlier or shipped one of its kind. */
  models: readonly KubeObject[];
  /** The modelled resources as the cluster had them, before any patch or manifest. */
  dumped: readonly KubeObject[];
}

export interface Locator {
  inModel(model: KubeObject, path: FieldPath): SourceLocation | undefined;
  ofResource(resource: Ref): SourceLocation | undefined;
}

const specOf = memoByIdentity((spec: object): Model => operatorModelSchema.shape.spec.parse(spec, { jitless: true }));
const byType = (models: readonly KubeObject[]) =>
  new Map(models.map((model) => [nameOfType(specOf(model.spec!).resource), model]));

/** Tells whether a model, the user's or a shipped one, is for the object's kind. */
export function modelledAmong(models: readonly KubeObject[]): (object: KubeObject) => boolean {
  const types = new Set([...Object.keys(SHIPPED_MODELS), ...byType(models).keys()]);
  return (object) => !isKnownKind(object) && types.has(typeNameOf(object));
}

async function operatorFor(type: string, written: KubeObject | undefined, locator: Locator): Promise<Operator> {
  const { compileModel, TemplateError } = await import("./language/compile-model.ts");
  const model = specOf(written?.spec ?? (await own(SHIPPED_MODELS, type)!()));

  function explained<Result>(act: () => Result, inputs?: Inputs): Result {
    try {
      return act();
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      const path = ["spec", ...error.path];
      const location = written && locator.inModel(written, path);
      if (!inputs) throw new InputError({ location, path, message: error.message });
      const object = makeRef(inputs.resource.kind, inputs.resource.namespace, inputs.content.name);
      const place = location ? `, or the model's ${formatPath(path)} at ${formatLocation(location)}` : "";
      const message = `the model of ${type} cannot use this resource: ${error.message}`;
      throw new InputError({
        location: locator.ofResource(object),
        object,
        message,
        mend: `Mend the resource${place}.`,
      });
    }
  }

  const render = explained(() => compileModel(model));
  return {
    model,
    requester: model.user ?? serviceAccountUser("operators", model.resource.group),
    render: memoByIdentity((inputs: Inputs) => explained(() => render(inputs), inputs)),
  };
}

/** For the modelled resources among the objects. Throws `InputError`. */
export async function loadOperators(
  models: readonly KubeObject[],
  objects: readonly KubeObject[],
  locator: Locator,
): Promise<Operators> {
  const resources = objects.filter(modelledAmong(models));
  const written = byType(models);
  const operators = new Map<string, Operator>();
  for (const type of new Set([...written.keys(), ...resources.map(typeNameOf)]))
    operators.set(type, await operatorFor(type, written.get(type), locator));
  return new Map(resources.map((resource) => [resource.kind, operators.get(typeNameOf(resource))!]));
}

/** `given` is every object of the input, with those that the timeline brings. */
export async function operatorComponents(
  { models, dumped }: OperatorInput,
  given: readonly KubeObject[],
  locator: Locator,
): Promise<Component[]> {
  const operators = await loadOperators(models, [...dumped, ...given], locator);
  return operators.size === 0 ? [] : [operatorController(operators, dumped), podGroupController];
}
