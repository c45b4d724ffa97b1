// The value types that scenario files share. Each reads what users write and gives what the engine computes with.
import * as z from "zod";
import { parseDuration } from "../support/duration.ts";
import { parseTimeRange, TIME_RANGE_MEND } from "../support/time-range.ts";
import { parseQuantity } from "./quantity.ts";
import { parseRef } from "./ref.ts";
import { parseSelector } from "./selector-text.ts";
import type { LabelSelector } from "./shapes/meta.ts";

/** A message's second line, if it has one, is the mend. */
function parsedBy<Input, Output>(parse: (input: Input) => Output | undefined, what: string, mend: string) {
  return (input: Input, context: z.RefinementCtx): Output => {
    const output = parse(input);
    if (output !== undefined) return output;
    context.addIssue({ code: "custom", message: `${JSON.stringify(input)} is not ${what}\n${mend}` });
    return z.NEVER;
  };
}

const textOrNumber = z.union([z.string(), z.number()]);

/** Gives milliseconds. */
export const durationField = textOrNumber.transform(
  parsedBy((input) => parseDuration(String(input)), "a duration", "Write a number and a unit: 200ms, 90s, 1h30m."),
);

export const timeRangeField = textOrNumber.transform(
  parsedBy((input) => parseTimeRange(String(input)), "a duration", `${TIME_RANGE_MEND}.`),
);

export const quantityField = textOrNumber.transform(
  parsedBy(
    (input) => ((parseQuantity(input)?.nanos ?? -1n) >= 0n ? String(input) : undefined),
    "a quantity",
    "Write it as Kubernetes does: 250m, 2, 512Mi, 1.5Gi, 1G.",
  ),
);

export const countField = z.int().min(0);

export const countOrPercentField = z.union([
  countField,
  z.string().regex(/^\d+%$/, "this is neither a count nor a percentage\nWrite 2 or 50%."),
]);

/** Gives the canonical `Kind/namespace/name`. */
export const refField = z
  .string()
  .transform(
    parsedBy(
      (input) => parseRef(input, input.match(/^[A-Z][\w.-]*/) ?? []),
      "a reference",
      "Write kind/name or kind/namespace/name, such as deployment/web. Spell a custom kind as its objects do.",
    ),
  );

/** YAML reads an unquoted `true` or `3` as something else than the text that was meant. */
export const labelsField = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String));

/** A label map or a kubectl selector string. */
export const selectorField = z
  .union([z.string(), labelsField])
  .transform(
    parsedBy(
      (input): LabelSelector | undefined => (typeof input === "string" ? parseSelector(input) : { matchLabels: input }),
      "a selector",
      'Write a map of labels, or a string as kubectl takes it: "pool=baseline,!spot".',
    ),
  );
