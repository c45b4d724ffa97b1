import { groupOf } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { conditionsMet } from "./conditions/conditions.ts";
import type { RuleScope } from "./context/scope.ts";
import { attempt } from "./faults.ts";
import { fitsMatch } from "./match.ts";
import { matchesAnyWildcard } from "./patterns/wildcard.ts";
import { readException } from "./read.ts";
import type { KyvernoRule } from "./rules.ts";
import type { ExceptionSpec } from "./schema.ts";

export const EXCEPTION_KIND = "PolicyException";

/** The CEL kinds have an exception of the same name in another group. */
export const exceptionOf = memoByIdentity((object: KubeObject) =>
  object.kind === EXCEPTION_KIND && groupOf(object.apiVersion) === "kyverno.io" ? readException(object) : undefined,
);

export function exceptionsFor(
  { policy, spec }: KyvernoRule,
  request: PolicyRequest,
  scope: RuleScope,
): ExceptionSpec[] {
  const { store } = scope.evaluation;
  if (store.count(EXCEPTION_KIND) === 0) return [];
  const { name, namespace } = policy.metadata;
  const key = policy.kind === "Policy" ? `${namespace}/${name}` : name;
  return store
    .list(EXCEPTION_KIND)
    .flatMap((object) => exceptionOf(object) ?? [])
    .filter(
      ({ exceptions, match, conditions }) =>
        exceptions.some(
          ({ policyName, ruleNames }) => policyName === key && matchesAnyWildcard(ruleNames, spec.name),
        ) &&
        fitsMatch(match, request, store) &&
        Array.isArray(attempt(() => conditionsMet(conditions, scope))),
    );
}
