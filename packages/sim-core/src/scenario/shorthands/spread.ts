// Topology spread constraints in short form: the fields that the API demands have defaults here.
import * as z from "zod";
import { selectorField } from "../../api/field-schemas.ts";
import { HOSTNAME_LABEL } from "../../api/well-known.ts";
import { mapField } from "../format/fields.ts";

const policyField = z.enum(["Honor", "Ignore"]).optional();
const fullSelector = z.strictObject({
  matchLabels: mapField.optional(),
  matchExpressions: z.array(mapField).optional(),
});

const constraintSchema = z
  .strictObject({
    topologyKey: z.string().min(1).default(HOSTNAME_LABEL),
    maxSkew: z.int().min(1).default(1),
    whenUnsatisfiable: z.enum(["DoNotSchedule", "ScheduleAnyway"]).default("DoNotSchedule"),
    minDomains: z.int().min(1).optional(),
    labelSelector: z.union([fullSelector, selectorField]).optional().describe("Default: the workload's own pods."),
    matchLabelKeys: z.array(z.string()).optional(),
    nodeAffinityPolicy: policyField,
    nodeTaintsPolicy: policyField,
  })
  .refine(({ minDomains, whenUnsatisfiable }) => minDomains === undefined || whenUnsatisfiable === "DoNotSchedule", {
    path: ["minDomains"],
    message: "minDomains is valid only with DoNotSchedule\nRemove it, or change whenUnsatisfiable.",
  });

export const spreadField = z
  .union([z.array(constraintSchema), constraintSchema])
  .transform((given) => [given].flat())
  .describe("One topology spread constraint, or a list of them.");
