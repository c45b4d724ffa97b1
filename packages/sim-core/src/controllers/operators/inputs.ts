// What a rendering is made from: the resource, and those related to it.

import type { KubeObject } from "../../api/shapes/meta.ts";
import { compareText } from "../../support/json.ts";
import { contentFor, digestOf, visiblePart } from "./fields.ts";
import { nameOfType, type ResourceType } from "./model.ts";
import type { Inputs, Operator } from "./rendering.ts";

/** By the kind as the store has it. */
export type Operators = ReadonlyMap<string, Operator>;

export const kindsOf = (operators: Operators, type: ResourceType): string[] =>
  [...operators].flatMap(([kind, { model }]) => (nameOfType(model.resource) === nameOfType(type) ? kind : []));

/** `objectsOf` lists a kind in the resource's namespace. */
export function inputsOf(
  operators: Operators,
  resource: KubeObject,
  objectsOf: (kind: string) => readonly KubeObject[],
): Inputs {
  function seen(other: KubeObject) {
    const { model } = operators.get(other.kind)!;
    const content = contentFor(model, other);
    return { ...visiblePart(model, content), digest: digestOf(content, model.digests) };
  }
  const { apiVersion, kind, metadata } = resource;
  const { model } = operators.get(kind)!;
  const related = Object.entries(model.related).map(([name, type]) => {
    const others = kindsOf(operators, type).flatMap(objectsOf).map(seen);
    return [name, others.sort((a, b) => compareText(a.name, b.name))];
  });
  return {
    resource: { apiVersion, kind, namespace: metadata.namespace },
    content: contentFor(model, resource),
    related: Object.fromEntries(related),
  };
}
