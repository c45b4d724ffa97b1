// Which rules could stop or act on a request that the simulation does not admit.
import type { KubeObject } from "../../api/shapes/meta.ts";
import { deletionOf, type Policy, type PolicyContext } from "../policies/policy.ts";
import { isEnforced, runValidations } from "./admit.ts";
import { filtersOf, isOfKind, kindSelectorsOf, parseKindSelector } from "./match.ts";
import type { KyvernoRule } from "./rules.ts";

const namesDeletion = ({ spec }: KyvernoRule) =>
  filtersOf(spec.match).some(({ resources }) => resources?.operations?.includes("DELETE"));

const subresourcesOf = ({ spec }: KyvernoRule) =>
  kindSelectorsOf(spec.match).filter((selector) => /^[a-z*]/.test(parseKindSelector(selector).subresource));

function stopsDeletion(rule: KyvernoRule, object: KubeObject, context: PolicyContext): boolean {
  const [outcome] = runValidations([rule], deletionOf(object), context);
  if (!outcome) return false;
  return outcome.denies || (namesDeletion(rule) && (rule.cel !== undefined || outcome.result === "unmodelled"));
}

export function rulesAgainstAmong(rules: readonly KyvernoRule[]): Policy["rulesAgainst"] {
  // A `deny` is held against an object that goes even where its rule does not name DELETE.
  const onDeletion = rules.filter((rule) => rule.spec.validate && (namesDeletion(rule) || rule.spec.validate.deny));
  const onSubresource = rules.filter((rule) => subresourcesOf(rule).length > 0);
  if (onDeletion.length + onSubresource.length === 0) return undefined;
  return (request, object, context) =>
    (request === "deletion" ? onDeletion : onSubresource)
      .filter((rule) => !rule.spec.validate || isEnforced(rule, object.metadata.namespace, context.store))
      .filter((rule) =>
        request === "deletion"
          ? stopsDeletion(rule, object, context)
          : subresourcesOf(rule).some((selector) => isOfKind(selector, object, request)),
      )
      .map(({ writtenName }) => writtenName);
}
