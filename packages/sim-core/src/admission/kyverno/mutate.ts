import { jsonPatch } from "../../api/patches/json-patch.ts";
import { PatchError } from "../../api/patches/patch-error.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { deepEqual, isMap } from "../../support/json.ts";
import { preconditionsHold } from "./conditions/conditions.ts";
import { withContext } from "./context/context.ts";
import { withRequestObject } from "./context/request.ts";
import type { RuleScope } from "./context/scope.ts";
import { substitute, substituteText } from "./context/variables.ts";
import { explaining, RuleError } from "./faults.ts";
import { iterationsOf } from "./loops.ts";
import { applyOverlay } from "./patterns/overlay.ts";
import type { Mutation, MutationLoop } from "./schema.ts";
import { parseYaml } from "./values.ts";

/** Returns the object itself when nothing changes. */
export function applyMutation(mutation: Mutation, object: KubeObject, scope: RuleScope): KubeObject {
  const patched = mutation.foreach
    ? applyLoops(mutation.foreach, object, scope, 0)
    : applyPatch(mutation, object, scope);
  return deepEqual(patched, object) ? object : patched;
}

function applyPatch(
  { patchStrategicMerge, patchesJson6902 }: Mutation,
  object: KubeObject,
  scope: RuleScope,
): KubeObject {
  const { budget } = scope.evaluation;
  const patch = explaining("variable substitution failed", () =>
    patchStrategicMerge === undefined
      ? substituteText(patchesJson6902 ?? "", scope)
      : substitute(patchStrategicMerge, scope),
  );
  return explaining("failed to patch resource", () => {
    try {
      const patched =
        patchStrategicMerge === undefined
          ? budget.weigh(jsonPatch(object, parseYaml(String(patch), budget) ?? [], { lenient: true }))
          : applyOverlay(object, patch, budget);
      if (
        isMap(patched) &&
        isMap(patched.metadata) &&
        patched.kind === object.kind &&
        patched.apiVersion === object.apiVersion
      ) {
        return patched;
      }
      throw new RuleError("the patch may not change apiVersion or kind, or remove metadata");
    } catch (error) {
      throw error instanceof PatchError ? new RuleError(error.message) : error;
    }
  });
}

function applyLoops(loops: MutationLoop[], object: KubeObject, outerScope: RuleScope, nesting: number): KubeObject {
  let [patched, scope] = [object, outerScope];
  for (const loop of loops) {
    const turns = iterationsOf(loop.list, scope, nesting);
    // A merge moves its entry to the front, so going backwards leaves a list in its order.
    const backwards = loop.order ? loop.order === "Descending" : loop.patchStrategicMerge !== undefined;
    const before = patched;
    for (const turn of backwards ? turns.reverse() : turns) {
      const inner = withContext(loop.context, turn.scope);
      if (!preconditionsHold(loop.preconditions, inner)) continue;
      patched = loop.foreach?.length
        ? applyLoops(loop.foreach, patched, inner, nesting + 1)
        : applyPatch(loop, patched, inner);
    }
    if (patched !== before && scope.lookup("target") === undefined) scope = withRequestObject(scope, patched);
  }
  return patched;
}
