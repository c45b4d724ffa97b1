// Takes the OperatorModels out of the input: they configure the simulation, and no cluster would accept them.

import { refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { type Locator, modelledAmong, type OperatorInput } from "../../controllers/operators/load.ts";
import { isOperatorModel, nameOfType, operatorModelSchema } from "../../controllers/operators/model.ts";
import { SHIPPED_MODELS } from "../../controllers/operators/shipped.ts";
import type { Findings } from "../findings.ts";
import { parseWith } from "../format/parse.ts";
import { isLive } from "./live.ts";
import { originOf, problemIn } from "./provenance.ts";

/** Those that fit the schema. The others are problems among the findings. */
export function readModels(objects: readonly KubeObject[], findings: Findings): KubeObject[] {
  const read = objects.filter(isOperatorModel).flatMap((object) => {
    const parsed = parseWith(operatorModelSchema, { value: object, origin: originOf(object) }, findings);
    return parsed ? [{ object, model: parsed.spec }] : [];
  });
  const types = new Set([...Object.keys(SHIPPED_MODELS), ...read.map(({ model }) => nameOfType(model.resource))]);
  for (const { object, model } of read) {
    for (const [name, type] of Object.entries(model.related).filter(([, type]) => !types.has(nameOfType(type)))) {
      const mend = "Add one that lists the fields to be seen under reads.";
      const message = `${nameOfType(type)} has no model`;
      findings.add(problemIn(object, { path: ["spec", "related", name], message, mend }));
    }
  }
  return read.map(({ object }) => object);
}

/** `given` is what the layers hold, from the bottom up, so the first of a name is the cluster's. */
export function operatorInputOf(models: readonly KubeObject[], given: readonly KubeObject[]): OperatorInput {
  const live = given.filter(modelledAmong(models)).filter(isLive);
  return {
    models,
    dumped: [...new Map(live.toReversed().map((object) => [refOf(object), object])).values()].reverse(),
  };
}

export const locatorAmong = (objects: readonly KubeObject[]): Locator => ({
  inModel: (model, path) => originOf(model, path).location(),
  ofResource(ref) {
    const manifest = objects.findLast((object) => refOf(object) === ref);
    return manifest && originOf(manifest).location();
  },
});
