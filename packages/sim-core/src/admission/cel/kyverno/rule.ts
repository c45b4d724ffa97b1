// A ClusterPolicy's `validate.cel`, which Kyverno runs as a ValidatingAdmissionPolicy.

import type { Ref } from "../../../api/ref.ts";
import type { PolicyRequest } from "../../../engine/admission-request.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import type { PolicyContext, PolicyResult, TemplatePath } from "../../policies/policy.ts";
import { Unmodelled } from "../../policies/unmodelled.ts";
import { aggregated } from "../../refusal.ts";
import { Compiler, Dependencies } from "../compiler.ts";
import { CelError } from "../language/errors.ts";
import { KUBERNETES } from "../libraries/dialects.ts";
import { paramsFor } from "../params.ts";
import { CelScope, checkConditions } from "../scope.ts";
import { celRuleSpec, readSpec } from "../specs.ts";
import { compileAuditAnnotations, compileValidations, violationsOf } from "../validations.ts";
import { rewriteText } from "./autogen.ts";

export interface CelRule {
  readonly volatile: boolean;
  readonly reads: readonly string[];
  /** For a request that the rule matches. The message is bare, and whether it denies is the caller's to say. */
  evaluate(request: PolicyRequest, context: PolicyContext): PolicyResult;
}

/**
 * Reads `celPreconditions`, `validate.cel` and `validate.message` of the whole rule, which is at `path` in `policy`.
 * For an autogen copy, pass the rule as written, and say where the pod template is. Throws `InputError`.
 */
export function compileCelRule(rule: unknown, policy: Ref, path: FieldPath, template?: TemplatePath): CelRule {
  const written = readSpec(celRuleSpec, rule, policy, path);
  const { celPreconditions, validate } = template
    ? rewriteText(written, /(object|oldObject)\.(spec|metadata)/g, template)
    : written;
  const { cel } = validate;
  const at = [...path, "validate", "cel"];
  const dependencies = new Dependencies();
  const compiler = new Compiler(policy, KUBERNETES, dependencies, cel.paramKind ? ["params"] : []);
  const variables = compiler.variables(cel.variables, [...at, "variables"]);
  const conditions = compiler.expressions(celPreconditions, [...path, "celPreconditions"]);
  const expressions = cel.expressions.map((one) => ({ ...one, message: one.message || validate.message }));
  const validations = [
    ...compileValidations(expressions, [...at, "expressions"], compiler),
    ...compileAuditAnnotations(cel.auditAnnotations, [...at, "auditAnnotations"], compiler),
  ];
  if (cel.paramKind) dependencies.reads.add(cel.paramKind.kind);

  /** An expression's error is a failure here, whatever the policy's `failurePolicy`. */
  function verdictOn(request: PolicyRequest, context: PolicyContext): PolicyResult {
    const found = paramsFor(cel.paramKind, cel.paramRef, request.object, context.store);
    if (found instanceof CelError)
      return { result: "error", message: `error in parameterized resource: ${found.message}` };
    for (const params of found) {
      const met = checkConditions(
        conditions,
        new CelScope(request, context, variables, { params, namespaceObject: null }),
      );
      if (met === false) return { result: "skip", message: "cel preconditions not met" };
      if (met !== true) return { result: "fail", message: aggregated(met.map(({ message }) => message)) };
      const [violation] = violationsOf(validations, new CelScope(request, context, variables, { params }));
      if (violation) return { result: "fail", message: violation.message };
    }
    return { result: "pass" };
  }

  return {
    volatile: dependencies.volatile,
    reads: [...dependencies.reads],
    evaluate(request, context) {
      try {
        return verdictOn(request, context);
      } catch (error) {
        if (error instanceof Unmodelled) return { result: "unmodelled", message: error.message };
        throw error;
      }
    },
  };
}
