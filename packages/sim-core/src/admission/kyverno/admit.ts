// The two phases of admission, for the rules of one policy.

import type { PolicyRequest } from "../../engine/admission-request.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { PolicyContext, RuleOutcome } from "../policies/policy.ts";
import { Unmodelled } from "../policies/unmodelled.ts";
import { imagesToVerify } from "./context/images.ts";
import type { RuleScope } from "./context/scope.ts";
import { substitute } from "./context/variables.ts";
import { explaining } from "./faults.ts";
import { selectsNamespace } from "./match.ts";
import { applyMutation } from "./mutate.ts";
import { matchesAnyWildcard } from "./patterns/wildcard.ts";
import { checkPodSecurity } from "./pod-security.ts";
import { coversKind, type KyvernoRule } from "./rules.ts";
import { type RuleEnd, runRule } from "./run-rule.ts";
import type { PolicySpec } from "./schema.ts";
import { checkRule } from "./validate.ts";

export const failurePolicyOf = ({ webhookConfiguration, failurePolicy }: PolicySpec): "Fail" | "Ignore" =>
  webhookConfiguration?.failurePolicy ?? failurePolicy ?? "Fail";

const outcomeOf = (rule: KyvernoRule, ending: RuleEnd, denies: boolean): RuleOutcome => ({
  rule: ending.result === "unmodelled" ? rule.writtenName : rule.spec.name,
  path: rule.path,
  ...ending,
  denies,
});

const mayMatch = (rule: KyvernoRule, { object, subresource }: PolicyRequest) =>
  subresource !== undefined || coversKind(rule, object.kind);

/** The other kinds of check have no object to look at. */
export const judgesDeletions = ({ spec: { validate }, cel }: KyvernoRule) =>
  Boolean(cel || validate?.deny || validate?.foreach || validate?.assert);

export function runMutations(
  rules: readonly KyvernoRule[],
  request: PolicyRequest,
  context: PolicyContext,
): RuleOutcome[] {
  const outcomes: RuleOutcome[] = [];
  let current = request;
  for (const rule of rules) {
    const { object } = current;
    if (!mayMatch(rule, current)) continue;
    const ending = runRule(rule, current, context, (scope) => {
      // Kyverno fills in the whole rule here, so even a precondition that was never needed must resolve.
      if (!rule.spec.mutate!.foreach)
        explaining("variable substitution failed", () => substitute(rule.spec.preconditions, scope));
      const patched = applyMutation(rule.spec.mutate!, object, scope);
      return patched === object ? { result: "skip", message: "no patches applied" } : { result: "pass", patched };
    });
    if (!ending) continue;
    outcomes.push(outcomeOf(rule, ending, ending.result === "error" && failurePolicyOf(rule.settings) === "Fail"));
    if (ending.patched) current = { ...current, object: ending.patched };
    if (ending.patched && rule.settings.applyRules === "One") break;
  }
  const hasError = outcomes.some(({ result }) => result === "error");
  return hasError ? outcomes.map((outcome) => ({ ...outcome, patched: undefined })) : outcomes;
}

function isEnforced({ spec, settings }: KyvernoRule, namespace: string | undefined, store: StoreReader): boolean {
  const { failureAction, failureActionOverrides } = spec.validate ?? {};
  const overrides = failureActionOverrides?.length ? failureActionOverrides : settings.validationFailureActionOverrides;
  const override = overrides?.find(
    ({ namespaces, namespaceSelector }) =>
      (!namespaces?.length || matchesAnyWildcard(namespaces, namespace ?? "")) &&
      (!namespaceSelector || selectsNamespace(namespaceSelector, namespace, store)),
  );
  return (override?.action ?? failureAction ?? settings.validationFailureAction)?.toLowerCase() === "enforce";
}

function checkImages({ spec }: KyvernoRule, { object }: PolicyRequest, scope: RuleScope): RuleEnd {
  const images = imagesToVerify(spec, object, scope);
  const isVerified = spec.verifyImages!.some(({ image, imageReferences = [], skipImageReferences = [] }) =>
    images.some(
      ({ reference }) =>
        matchesAnyWildcard(image ? [image, ...imageReferences] : imageReferences, reference) &&
        !matchesAnyWildcard(skipImageReferences, reference),
    ),
  );
  if (isVerified) throw new Unmodelled("verifyImages needs an image registry");
  return { result: "skip" };
}

function judge(rule: KyvernoRule, request: PolicyRequest, context: PolicyContext): RuleEnd | undefined {
  return runRule(rule, request, context, (scope, exemptions) => {
    const { name, validate } = rule.spec;
    if (!validate) return checkImages(rule, request, scope);
    if (validate.manifests) throw new Unmodelled("validate.manifests checks signatures, which is not simulated");
    if (validate.assert) throw new Unmodelled("validate.assert is not simulated");
    if (rule.cel) return rule.cel.evaluate(request, context);
    const subject = request.operation === "DELETE" ? undefined : request.object;
    if (!validate.podSecurity) return checkRule(rule.spec, subject, scope);
    return subject ? checkPodSecurity(name, validate.podSecurity, exemptions, subject) : { result: "skip" };
  });
}

/** An update need not mend what was wrong before. Kyverno does not extend that to CEL. */
function isForgiven(
  rule: KyvernoRule,
  { oldObject, requester, user, operation, subresource }: PolicyRequest,
  context: PolicyContext,
): boolean {
  if (operation !== "UPDATE" || !oldObject || rule.cel || rule.spec.validate?.allowExistingViolations === false)
    return false;
  return (
    judge(rule, { operation: "CREATE", object: oldObject, requester, user, subresource }, context)?.result === "fail"
  );
}

export function runValidations(
  rules: readonly KyvernoRule[],
  request: PolicyRequest,
  context: PolicyContext,
): RuleOutcome[] {
  const outcomes: RuleOutcome[] = [];
  const { metadata } = request.object;
  for (const rule of rules) {
    if (request.operation === "DELETE" && !judgesDeletions(rule)) continue;
    let ending = mayMatch(rule, request) ? judge(rule, request, context) : undefined;
    if (!ending) continue;
    const isFault =
      ending.result === "fail" || (ending.result === "error" && failurePolicyOf(rule.settings) === "Fail");
    let denies = isFault && isEnforced(rule, metadata.namespace, context.store);
    if (denies && ending.result === "fail" && isForgiven(rule, request, context)) {
      ending = { result: "skip", message: "skipping the rule evaluation as pre-existing violations are allowed" };
      denies = false;
    }
    outcomes.push(outcomeOf(rule, ending, denies));
    if (rule.settings.applyRules === "One" && (ending.result === "pass" || ending.result === "fail")) break;
  }
  return outcomes;
}
