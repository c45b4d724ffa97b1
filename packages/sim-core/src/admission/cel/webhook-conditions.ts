// A webhook's `matchConditions`.

import type { PolicyRequest } from "../../engine/admission-request.ts";
import { InputError } from "../../support/input-error.ts";
import type { PolicyContext } from "../policies/policy.ts";
import { Unmodelled } from "../policies/unmodelled.ts";
import { Compiler, Dependencies, type Expression } from "./compiler.ts";
import { KUBERNETES } from "./libraries/dialects.ts";
import { CelScope } from "./scope.ts";

/** Undefined when it cannot be told. */
export type Condition = (request: PolicyRequest, context: PolicyContext) => boolean | undefined;

/** Who asks is a guess of the simulation. */
const READS_A_GUESS = /\b(?:userInfo|authorizer)\b/;

function evaluate(expression: Expression, request: PolicyRequest, context: PolicyContext): boolean | undefined {
  try {
    const value = new CelScope(request, context, new Map()).evaluate(expression, (result) => result);
    return typeof value === "boolean" ? value : undefined;
  } catch (error) {
    if (error instanceof Unmodelled) return undefined;
    throw error;
  }
}

/** Undefined for one that cannot be evaluated offline. */
export function compileCondition(text: string): Condition | undefined {
  if (READS_A_GUESS.test(text)) return undefined;
  try {
    const expression = new Compiler("", KUBERNETES, new Dependencies()).expression(text, []);
    return (request, context) => evaluate(expression, request, context);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
