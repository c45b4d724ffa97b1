import * as z from "zod";
import { InputError } from "../../support/input-error.ts";
import { defineCheck } from "../check.ts";

/** Names a check that a program supplies through the library. This stands in where none was supplied. */
export const custom = defineCheck({
  schema: z.strictObject({ check: z.string().min(1), with: z.unknown().optional() }),
  monitor({ check }) {
    throw new InputError({
      message: `no check named ${JSON.stringify(check)} was supplied`,
      mend: "A custom check runs only through the library: pass it in the `checks` option.",
    });
  },
});
