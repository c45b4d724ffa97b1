import * as z from "zod";
import { durationField } from "../api/field-schemas.ts";
import type { SourceLocation } from "../support/input-error.ts";
import { type Check, NOTHING_STUCK } from "./check.ts";
import { admissionLatency } from "./checks/admission-latency.ts";
import { admitted } from "./checks/admitted.ts";
import { available } from "./checks/available.ts";
import { cost } from "./checks/cost.ts";
import { custom } from "./checks/custom.ts";
import { drained } from "./checks/drained.ts";
import { event } from "./checks/event.ts";
import { evictions } from "./checks/evictions.ts";
import { nodes } from "./checks/nodes.ts";
import { placed } from "./checks/placed.ts";
import { rolledOut } from "./checks/rolled-out.ts";
import { scheduled } from "./checks/scheduled.ts";
import { spread } from "./checks/spread.ts";
import type { Target } from "./target.ts";

export const CHECKS = {
  scheduled,
  rolledOut,
  available,
  placed,
  spread,
  drained,
  evictions,
  nodes,
  cost,
  event,
  admitted,
  admissionLatency,
  custom,
};

export type CheckName = keyof typeof CHECKS;

export interface Expectation {
  name: string;
  fromMs?: number;
  untilMs?: number;
  check: CheckName;
  /** As the check's schema gives them. Only the arguments that others look at are named here. */
  args: { target?: Target; group?: string; check?: string; node?: string; within?: number };
  location?: SourceLocation;
}

const CHECK_NAMES = Object.keys(CHECKS) as CheckName[];

const checkFields = Object.fromEntries(
  CHECK_NAMES.map((name) => [name, (CHECKS[name] as Check).schema.optional()]),
) as {
  [Name in CheckName]: z.ZodOptional<(typeof CHECKS)[Name]["schema"]>;
};

export const expectationSchema = z
  .strictObject({
    name: z
      .string()
      .min(1)
      .refine((name) => name !== NOTHING_STUCK, "every run has an expectation of this name already\nChoose another."),
    from: durationField.optional(),
    until: durationField.optional(),
    ...checkFields,
  })
  .transform(({ name, from, until, ...fields }, context): Expectation => {
    const given = CHECK_NAMES.filter((check) => fields[check] !== undefined);
    if (given.length !== 1) {
      const message =
        given.length === 0
          ? `this expectation has no check\nAdd one of: ${CHECK_NAMES.join(", ")}.`
          : `this expectation has ${given.length} checks (${given.join(", ")})\nGive each an entry and a name of its own.`;
      context.addIssue({ code: "custom", message });
    } else if (from !== undefined && until !== undefined && until < from) {
      context.addIssue({
        code: "custom",
        path: ["until"],
        message: "the window closes before it opens\nSwap from and until.",
      });
    }
    const check = given[0]!;
    return { name, fromMs: from, untilMs: until, check, args: fields[check] as Expectation["args"] };
  });
