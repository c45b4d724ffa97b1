// Callers in JavaScript have no compiler, so options are checked as a scenario file is.
import * as z from "zod";
import { Findings } from "../scenario/findings.ts";
import { parseWith } from "../scenario/format/parse.ts";
import { Origin } from "../scenario/text/origin.ts";

const functionField = z.custom((value) => typeof value === "function", "this is not a function").optional();

function withEither<Shape extends z.ZodRawShape>(shape: Shape, first: string, second: string) {
  // Not strict, since an extension may be an instance with fields of its own.
  return z
    .object({ ...shape, [first]: functionField, [second]: functionField })
    .refine(
      (given: Record<string, unknown>) => given[first] !== undefined || given[second] !== undefined,
      `this does nothing\nGive it ${first}, ${second} or both.`,
    );
}

const name = z.string().min(1);

export const seedField = z.int().min(0).optional();
export const seedsField = z.int().min(1).optional();

export const commonFields = {
  variant: z.string().optional(),
  plugins: z.array(withEither({ name, weight: z.int().min(1).optional() }, "filter", "score")).optional(),
  admissionSteps: z.array(withEither({ name, kinds: z.array(name).min(1) }, "mutate", "validate")).optional(),
  checks: z.record(z.string(), withEither({}, "always", "atEnd")).optional(),
};

/** Throws `InputError`. */
export function checked<Shape extends z.ZodRawShape>(options: unknown, shape: Shape) {
  const findings = new Findings();
  const parsed = parseWith(z.strictObject(shape), { value: options, origin: new Origin({}, ["options"]) }, findings);
  findings.throwIfAny();
  return parsed!;
}
