import * as z from "zod";
import { durationField, timeRangeField } from "../../api/field-schemas.ts";
import { isExact } from "../../support/time-range.ts";
import { mapField, nameField } from "../format/fields.ts";
import { ACTIONS } from "./actions.ts";

const ACTION_NAMES = Object.keys(ACTIONS);
const manifestOrPath = z.union([z.string(), mapField]);

const actionFields: Record<string, z.ZodType> = {
  ...Object.fromEntries(Object.entries(ACTIONS).map(([name, { schema }]) => [name, schema.optional()])),
  apply: z
    .union([z.array(manifestOrPath), manifestOrPath])
    .optional()
    .describe("Objects or paths, as kubectl apply."),
};

/** The arguments of `apply` are still as written. */
export const timelineEntrySchema = z
  .strictObject({
    at: timeRangeField,
    every: durationField
      .refine((periodMs) => periodMs > 0, "this period is zero\nWrite how long to wait between turns, such as 3m.")
      .optional()
      .describe("Repeats the action with this period until the run ends."),
    name: nameField.optional().describe("Lets a variant replace this entry."),
    ...actionFields,
  })
  .transform(({ at, every, name, ...fields }, context) => {
    const given = Object.entries<unknown>(fields).filter(([, args]) => args !== undefined);
    const [action, args] = given[0] ?? [];
    const time = { atMs: at.leastMs, ...(!isExact(at) && { slackMs: at.mostMs - at.leastMs }) };
    if (action && given.length === 1) return { ...time, everyMs: every, name, action, args };
    const message = action
      ? `this entry has ${given.length} actions\nGive each an entry of its own; they may share a time.`
      : `this entry has no action\nAdd one of: ${ACTION_NAMES.join(", ")}.`;
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  });
