// What every kind of rule goes through: match, context, preconditions, exceptions, and then its body.

import type { PolicyRequest } from "../../engine/admission-request.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { PolicyContext, RuleOutcome } from "../policies/policy.ts";
import { Unmodelled } from "../policies/unmodelled.ts";
import { preconditionsHold } from "./conditions/conditions.ts";
import { withContext } from "./context/context.ts";
import { scopeOf } from "./context/request.ts";
import type { RuleScope } from "./context/scope.ts";
import { exceptionsFor } from "./exceptions.ts";
import { OverBudget, RuleError } from "./faults.ts";
import { fitsMatch } from "./match.ts";
import type { KyvernoRule } from "./rules.ts";
import type { Exemption } from "./schema.ts";

export type RuleEnd = Pick<RuleOutcome, "result" | "message" | "patched">;

export function matches(rule: KyvernoRule, request: PolicyRequest, store: StoreReader): boolean {
  const { namespace } = rule;
  if (namespace !== undefined && namespace !== request.object.metadata.namespace) return false;
  return fitsMatch(rule.spec.match, request, store) && !fitsMatch(rule.spec.exclude, request, store);
}

/** Undefined when the rule does not match. The body is told which pod security controls exceptions waive. */
export function runRule(
  rule: KyvernoRule,
  request: PolicyRequest,
  context: PolicyContext,
  body: (scope: RuleScope, exemptions: Exemption[]) => RuleEnd,
): RuleEnd | undefined {
  try {
    if (!matches(rule, request, context.store)) return undefined;
    const gate = rule.webhookGate?.evaluate(request, context);
    if (gate && gate.result !== "pass") return gate.result === "skip" ? undefined : gate;
    const scope = withContext(rule.spec.context, scopeOf(request, context, rule));
    if (!preconditionsHold(rule.spec.preconditions, scope)) return { result: "skip", message: "preconditions not met" };
    const exceptions = exceptionsFor(rule, request, scope);
    if (exceptions.some(({ podSecurity }) => !podSecurity?.length || !rule.spec.validate?.podSecurity)) {
      return { result: "skip", message: "rule is skipped due to a policy exception" };
    }
    return body(
      scope,
      exceptions.flatMap(({ podSecurity = [] }) => podSecurity),
    );
  } catch (error) {
    if (error instanceof Unmodelled) return { result: "unmodelled", message: error.message };
    if (error instanceof RuleError || error instanceof OverBudget) return { result: "error", message: error.message };
    // Thousands of context entries that each use the one before exhaust the stack before the budget.
    if (error instanceof RangeError) return { result: "error", message: "the rule is nested too deeply" };
    throw error;
  }
}
