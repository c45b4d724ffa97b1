// A ClusterPolicy's `validate.cel`, which Kyverno runs as a ValidatingAdmissionPolicy.
import type { AdmissionRequest } from "../../engine/api.ts";
import type { FieldPath } from "../../objects/input-error.ts";
import type { Ref } from "../../objects/ref.ts";
import type { PolicyContext, RuleOutcome } from "../policy.ts";

export interface CelRule {
  readonly volatile: boolean;
  readonly reads: readonly string[];
  /** For a request that the rule matches. The message is bare, and whether it denies is the caller's to say. */
  evaluate(request: AdmissionRequest, context: PolicyContext): Pick<RuleOutcome, "result" | "message">;
}

/**
 * Reads `celPreconditions`, `validate.cel` and `validate.message` of the whole rule, which is at `path` in `policy`.
 * For an autogen copy, pass the rule as written, and say where the pod template is. Throws `InputError`.
 */
export function compileCelRule(
  _rule: unknown,
  _policy: Ref,
  _path: FieldPath,
  _template?: "spec.template" | "spec.jobTemplate.spec.template",
): CelRule {
  return { volatile: false, reads: [], evaluate: () => ({ result: "unmodelled", message: "CEL is not evaluated" }) };
}
