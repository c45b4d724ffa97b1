// Validation by pattern, `anyPattern`, `deny` and `foreach`, with Kyverno's messages.

import { isMap } from "../../support/json.ts";
import type { PolicyResult } from "../policies/policy.ts";
import { conditionsMet, preconditionsHold } from "./conditions/conditions.ts";
import { withContext } from "./context/context.ts";
import type { RuleScope } from "./context/scope.ts";
import { substitute } from "./context/variables.ts";
import { attempt, explaining, MissingKey, RuleError } from "./faults.ts";
import { iterationsOf } from "./loops.ts";
import { matchPattern } from "./patterns/pattern.ts";
import type { Conditions, RuleSpec, Validation, ValidationLoop } from "./schema.ts";

type Check = Pick<Validation, "pattern" | "anyPattern" | "deny" | "foreach">;

const PASS: PolicyResult = { result: "pass" };
const SKIP: PolicyResult = { result: "skip" };

/** `subject` is what patterns are held against; there is none in a request to delete. */
export const checkRule = (rule: RuleSpec, subject: unknown, scope: RuleScope): PolicyResult =>
  check(rule, rule.validate!, subject, scope, 0);

function check(
  rule: RuleSpec,
  { deny, pattern, anyPattern, foreach }: Check,
  subject: unknown,
  scope: RuleScope,
  nesting: number,
): PolicyResult {
  if (deny) return checkDeny(rule, deny.conditions, scope);
  if (pattern === undefined && !anyPattern) return checkLoops(rule, foreach ?? [], subject, scope, nesting);
  if (subject === undefined) return SKIP;
  const verdicts = (pattern === undefined ? anyPattern! : [pattern])
    .map((one) => explaining("variable substitution failed", () => substitute(one, scope)))
    .map((one) => matchPattern(subject, one, scope.evaluation.budget));
  if (verdicts.length === 0 || verdicts.some(({ result }) => result === "pass")) return PASS;
  if (verdicts.every(({ result }) => result === "skip")) return SKIP;
  const faults = verdicts.flatMap(({ result, path }, at) =>
    result === "skip" ? [] : [`rule ${rule.name}${pattern === undefined ? `[${at}]` : ""} failed at path ${path}`],
  );
  const advice = filledMessage(rule.validate?.message ?? "", scope)?.replace(/([^.])$/, "$1.");
  return {
    result: pattern === undefined ? "fail" : verdicts[0]!.result,
    message: ["validation error:", advice, ...faults].filter(Boolean).join(" "),
  };
}

/** Undefined when its variables cannot be filled in, which does not change the verdict. */
function filledMessage(template: string, scope: RuleScope): string | undefined {
  const message = attempt(() => substitute(template, scope));
  return typeof message === "string" ? message : undefined;
}

function checkDeny(rule: RuleSpec, conditions: Conditions | undefined, scope: RuleScope): PolicyResult {
  const met = explaining("failed to check deny conditions", () => conditionsMet(conditions, scope));
  if (!met) return PASS;
  const reasons = [rule.validate?.message, ...met.map(({ message }) => message)].filter(Boolean).join("; ");
  return { result: "fail", message: filledMessage(reasons, scope) || `validation error: rule ${rule.name} failed` };
}

function checkLoops(
  rule: RuleSpec,
  loops: ValidationLoop[],
  subject: unknown,
  scope: RuleScope,
  nesting: number,
): PolicyResult {
  let [passed, listError]: [boolean, RuleError?] = [false];
  for (const loop of loops) {
    // Variables fall back on the old object in a request to delete, but a list does not.
    if (subject === undefined && /\brequest\.object\b/.test(loop.list ?? "")) continue;
    const turns = attempt(() => iterationsOf(loop.list, scope, nesting));
    if (turns instanceof RuleError) {
      if (!(turns instanceof MissingKey)) listError = turns;
      continue;
    }
    for (const { element, scope: outer } of turns) {
      if (loop.elementScope && !isMap(element))
        throw new RuleError("cannot use elementScope=true for elements that are not maps");
      const inner = withContext(loop.context, outer);
      // Kyverno passes over an element whose preconditions cannot be evaluated.
      if (attempt(() => preconditionsHold(loop.preconditions, inner)) !== true) continue;
      const isScoped = loop.elementScope !== false && isMap(element) && Object.keys(element).length > 0;
      const { result, message } = explaining("validation failure", () =>
        check(rule, loop, isScoped ? element : subject, inner, nesting + 1),
      );
      if (result === "pass") passed = true;
      else if (result !== "skip") return { result, message: `validation failure: ${message}` };
    }
  }
  if (!passed && listError) throw listError;
  return passed ? PASS : SKIP;
}
