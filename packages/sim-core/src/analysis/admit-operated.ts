// What `admit` tries for an object whose pods come by way of an operator.

import { type Ref, refOf } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Rollout } from "../api/shapes/rollout.ts";
import type { Deployment } from "../api/shapes/workloads.ts";
import { isWorkload } from "../api/workload.ts";
import { unknownChanges } from "../controllers/operators/fields.ts";
import { inputsOf, type Operators } from "../controllers/operators/inputs.ts";
import { nameOfType, typeNameOf } from "../controllers/operators/model.ts";
import { withOwner } from "../controllers/operators/owned-objects.ts";
import { sourceOf, withTemplateOf } from "../controllers/rollout/workload-ref.ts";
import { giveNotice } from "../engine/notices.ts";
import type { World } from "../engine/world.ts";
import { listed } from "../support/phrases.ts";

function doubt(world: World, object: Ref, message: string): void {
  const impact = { effect: "change", workload: object } as const;
  giveNotice(world, { kind: "unmodelled", id: `resource/${object}`, object, message, impact });
}

/** The workloads that the resource's operator would create, and the first pod that it would manage itself. */
export function requestsFor(world: World, operators: Operators, resource: KubeObject) {
  const operator = operators.get(resource.kind);
  if (!operator || nameOfType(operator.model.resource) !== typeNameOf(resource)) return [];
  const ref = refOf(resource);
  const inputs = inputsOf(operators, resource, (kind) => world.store.listIn(kind, resource.metadata.namespace));
  const { objects, pods, doubts } = operator.render(inputs);
  const unknown = unknownChanges(operator.model, resource, undefined, inputs.content);
  if (unknown.length > 0) doubt(world, ref, `${ref} sets ${listed(unknown)}, which its model does not know.`);
  for (const message of doubts) doubt(world, ref, `${ref}: ${message}`);
  const made: KubeObject[] = objects.map(({ object }) => object).filter(isWorkload);
  if (pods) made.push(pods.member(`${pods.namePrefix}${pods.firstOrdinal}`).pod);
  return made.map((object) => ({ object: withOwner(object, resource), requester: operator.requester }));
}

/** A Rollout with the template of its `workloadRef`, or undefined if that is not among the objects. */
export function withOwnTemplate(
  world: World,
  object: KubeObject,
  objects: readonly KubeObject[],
): KubeObject | undefined {
  const ref = object.kind === "Rollout" ? sourceOf(object as Rollout) : undefined;
  if (ref === undefined) return object;
  const source = objects.findLast((other) => refOf(other) === ref);
  if (!source) doubt(world, refOf(object), `${refOf(object)} takes its pods from ${ref}, which the input lacks.`);
  return source && withTemplateOf(source as Deployment, object as Rollout);
}
