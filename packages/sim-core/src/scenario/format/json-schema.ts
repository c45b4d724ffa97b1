import * as z from "zod";
import { operatorModelSchema } from "../../controllers/operators/model.ts";
import { scenarioSchema } from "./schema.ts";

const OPTIONS = { io: "input", target: "draft-7", unrepresentable: "any" } as const;

/** For editors, in the draft that most of them read. A model's file points at `#/definitions/OperatorModel`. */
export function scenarioJsonSchema(): object {
  const schema = z.toJSONSchema(scenarioSchema, { ...OPTIONS, reused: "ref" });
  const { $schema: _, ...OperatorModel } = z.toJSONSchema(operatorModelSchema, OPTIONS);
  const definitions = { ...(schema.definitions as object), OperatorModel };
  return { title: "simsched scenario", ...schema, definitions, patternProperties: { "^x-": {} } };
}
