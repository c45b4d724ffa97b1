import * as z from "zod";
import { scenarioSchema } from "./schema.ts";

/** For editors, in the draft that most of them read. */
export function scenarioJsonSchema(): object {
  const schema = z.toJSONSchema(scenarioSchema, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    reused: "ref",
  });
  return { title: "simsched scenario", ...schema, patternProperties: { "^x-": {} } };
}
