import type { RuleScope } from "../context/scope.ts";
import { substitute } from "../context/variables.ts";
import { explaining } from "../faults.ts";
import type { Condition, Conditions } from "../schema.ts";
import { operatorNamed } from "./operators.ts";

function holds({ key, operator, value }: Condition, scope: RuleScope): boolean {
  const left = explaining("failed to substitute variables in condition key", () => substitute(key, scope));
  const right = explaining("failed to substitute variables in condition value", () => substitute(value, scope));
  return left !== undefined && left !== null && operatorNamed(operator)!(left, right, scope.evaluation.budget);
}

/** The conditions that made the whole hold; undefined when it does not. */
export function conditionsMet(conditions: Conditions | undefined, scope: RuleScope): Condition[] | undefined {
  const { any, all = [] } = Array.isArray(conditions) ? { all: conditions } : (conditions ?? {});
  const first = any?.find((condition) => holds(condition, scope));
  // Kyverno goes through `all` even when `any` has failed, so an error there still counts.
  if (!all.every((condition) => holds(condition, scope))) return undefined;
  if (any === undefined) return all;
  return first && [first, ...all];
}

export const preconditionsHold = (conditions: Conditions | undefined, scope: RuleScope): boolean =>
  conditions === undefined ||
  explaining("failed to evaluate preconditions", () => conditionsMet(conditions, scope)) !== undefined;
