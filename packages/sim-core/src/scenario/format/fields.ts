// Value types that only the scenario file uses.
import * as z from "zod";
import { isMap, type JsonMap } from "../../support/json.ts";

export const nameField = z.string().min(1, "this is empty\nGive it a name.");

export const objectNameField = z
  .string()
  .regex(
    /^[a-z0-9](?:[a-z0-9.-]{0,251}[a-z0-9])?$/,
    "this is not a Kubernetes name\nUse lower-case letters, digits and dashes, and start and end with a letter or digit.",
  );

/** Kubernetes' own fields, passed on unread. */
export const mapField = z
  .unknown()
  .refine(isMap, "this is not a map\nWrite keys with their values here.")
  .meta({ type: "object" }) as z.ZodType<JsonMap>;

export const timestampField = z.string().transform((text, context) => {
  const unixMs = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d))?$/.test(text)
    ? Date.parse(text)
    : Number.NaN;
  if (!Number.isNaN(unixMs)) return unixMs;
  context.addIssue({
    code: "custom",
    message: `${JSON.stringify(text)} is not a date\nWrite it as 2025-06-01T09:00:00Z.`,
  });
  return z.NEVER;
});
