// The controller of every modelled resource. It acts on changes only: what a dump shows is taken to be what the dumped
// resource leads to, so taking it over starts no rollout.

import { isTerminating } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { forKinds } from "../../api/workload-kind.ts";
import type { Change, Component } from "../../engine/component.ts";
import { forgetRetry } from "../../engine/retry.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { InputError } from "../../support/input-error.ts";
import { deepEqual } from "../../support/json.ts";
import { listed } from "../../support/phrases.ts";
import { doubtStoppedOperator } from "../bootstrap/stand-in.ts";
import { concludeSync } from "../owned/refusals.ts";
import { doubt, doubtAsFound, doubtChange, strayFieldsOf, workloadsOf } from "./doubts.ts";
import { unknownChanges, withNumbersAsText } from "./fields.ts";
import { inputsOf, kindsOf, type Operators } from "./inputs.ts";
import { type Applied, applyObjects, asApplied } from "./owned-objects.ts";
import { adoptPods, updatePods } from "./pod-group.ts";
import type { Inputs, Operator, Rendering } from "./rendering.ts";

const NAME = "operator";

interface Reconciled {
  /** Absent until the operator has first acted. */
  inputs?: Inputs;
  applied: Applied;
  /** It is in a dump that shows nothing of what it made, so a change makes all of that anew. */
  isBare?: boolean;
}

const reconciled = new Table<Reconciled>("operator-resources", { followsObject: true });

/** A model answers for the changes to this resource. */
export const isOperated = (world: World, ref: Ref): boolean => reconciled.get(world, ref) !== undefined;

const hasPods = ({ store }: World, ref: Ref, rendering: Rendering) =>
  workloadsOf(ref, rendering).some((workload) => store.podsOf(workload).length > 0);

function doubtNews(
  world: World,
  { model, render }: Operator,
  resource: KubeObject,
  inputs: Inputs,
  before: Reconciled,
): void {
  const [ref, rendering, last] = [refOf(resource), render(inputs), before.inputs];
  const unknown = unknownChanges(model, resource, last?.content, inputs.content);
  const verb = last ? "changes" : "sets";
  if (unknown.length > 0)
    doubtChange(world, ref, rendering, `${ref} ${verb} ${listed(unknown)}, which its model does not know.`);
  const earlier = last && !before.isBare ? render(last) : undefined;
  const known = new Set(earlier && strayFieldsOf(earlier));
  const strays = strayFieldsOf(rendering).filter((field) => !known.has(field));
  if (strays.length > 0) doubtChange(world, ref, rendering, `${ref} leads to unknown fields: ${listed(strays)}.`);
  for (const message of new Set([...rendering.doubts, ...(earlier?.doubts ?? [])]))
    doubtChange(world, ref, rendering, `${ref}: ${message}`);
  if (!last && hasPods(world, ref, rendering)) {
    const message = `The input has the pods of ${ref}, but not the resource as it was, so what changes is not known.`;
    doubt(world, ref, message, [{ effect: "add" }]);
  }
}

export function operatorController(operators: Operators, dumped: readonly KubeObject[]): Component {
  const readersOf = (kind: string) =>
    [...operators].flatMap(([reader, { model }]) =>
      Object.values(model.related).some((type) => kindsOf(operators, type).includes(kind)) ? reader : [],
    );

  const found = dumped.map((resource) => {
    const { namespace } = resource.metadata;
    const beside = (kind: string) =>
      dumped.filter((other) => other.kind === kind && other.metadata.namespace === namespace);
    return { resource, inputs: inputsOf(operators, resource, beside) };
  });

  function takeOver(world: World, resource: KubeObject, inputs: Inputs): void {
    const ref = refOf(resource);
    const { render, requester } = operators.get(resource.kind)!;
    const rendering = render(inputs);
    const isBare =
      !hasPods(world, ref, rendering) && !rendering.objects.some(({ object }) => world.store.get(refOf(object)));
    reconciled.set(world, ref, { inputs, applied: asApplied(rendering.objects), isBare });
    for (const message of rendering.doubts) doubtAsFound(world, ref, workloadsOf(ref, rendering), `${ref}: ${message}`);
    if (!isBare) adoptPods(world, { resource, requester }, rendering);
  }

  function reconcile(world: World, resource: KubeObject): void {
    const ref = refOf(resource);
    const operator = operators.get(resource.kind)!;
    const owner = { resource, requester: operator.requester };
    const before = reconciled.get(world, ref)!;
    const current = inputsOf(operators, resource, (kind) => world.store.listIn(kind, resource.metadata.namespace));
    const isSame = deepEqual(withNumbersAsText(current), withNumbersAsText(before.inputs));
    if (isSame && before.isBare) return;
    const inputs = isSame ? before.inputs! : current;
    const rendering = operator.render(inputs);
    if (!isSame) {
      doubtNews(world, operator, resource, inputs, before);
      doubtStoppedOperator(world, ref);
    }
    const last = before.inputs && !before.isBare ? operator.render(before.inputs) : undefined;
    const { applied, refused } = applyObjects(world, owner, rendering.objects, last ? before.applied : {});
    if (!isSame) updatePods(world, owner, last, rendering);
    reconciled.set(world, ref, { inputs, applied });
    concludeSync(world, NAME, ref, refused);
  }

  function onChange({ ref, after, object }: Change<KubeObject>, world: World): void {
    if (!isOperated(world, ref)) reconciled.set(world, ref, { applied: {} });
    if (after) world.wake(NAME, ref);
    else forgetRetry(world, NAME, ref);
    for (const kind of readersOf(object.kind))
      for (const reader of world.store.listIn(kind, object.metadata.namespace)) world.wake(NAME, refOf(reader));
  }

  return {
    name: NAME,
    // So that the workloads of a resource are there in the instant that it is, as those of any other manifest.
    immediate: true,
    watches: forKinds([...operators.keys()], onChange),
    start(world) {
      for (const { resource, inputs } of found) {
        try {
          takeOver(world, resource, inputs);
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          unreadable(world, resource, inputs, error);
        }
      }
    },
    step(ref, world) {
      const resource = world.store.get(ref);
      if (resource && !isTerminating(resource)) reconcile(world, resource);
    },
  };
}

/** A resource that the cluster took is no mistake of the user's. It is left alone until it changes. */
function unreadable(world: World, resource: KubeObject, inputs: Inputs, { problems }: InputError): void {
  const ref = refOf(resource);
  reconciled.set(world, ref, { inputs, applied: {}, isBare: true });
  doubtAsFound(world, ref, [ref], `${ref} is not simulated: ${problems[0]!.message}.`);
}
