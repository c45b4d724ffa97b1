// Whether a CEL policy could stop a request that the simulation does not admit.

import { groupOf, pluralOf } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import {
  deletionOf,
  operationOn,
  type Policy,
  type PolicyContext,
  type PolicyRequest,
  type RuleOutcome,
  SUBRESOURCES,
  type Subresource,
} from "../policies/policy.ts";
import { allows, coversResource, selectsNamespaceOf } from "./match.ts";
import type { MatchResources } from "./specs.ts";

interface Guard {
  match: MatchResources;
  /** Absent for a policy that cannot deny a deletion. */
  validate?(request: PolicyRequest, context: PolicyContext): RuleOutcome[];
  /** As opposed to only auditing it. */
  actsOn(object: KubeObject, store: StoreReader): boolean;
}

const namesSubresource = ({ resourceRules }: MatchResources, { apiVersion, kind }: KubeObject, name: Subresource) =>
  resourceRules.some(
    ({ apiGroups, operations, resources }) =>
      allows(apiGroups, groupOf(apiVersion)) &&
      allows(operations, operationOn(name)) &&
      coversResource(resources, pluralOf(kind), name),
  );

export function rulesAgainstOf({ match, validate, actsOn }: Guard): Policy["rulesAgainst"] {
  const onDeletion = validate && match.resourceRules.some(({ operations }) => allows(operations, "DELETE"));
  const named = match.resourceRules.flatMap(({ resources }) => resources.map((resource) => resource.split("/")[1]));
  if (!onDeletion && ![...SUBRESOURCES, "*"].some((name) => named.includes(name))) return undefined;
  return (request, object, context) => {
    const couldStop =
      request === "deletion"
        ? onDeletion &&
          validate(deletionOf(object), context).some(({ denies, result }) => denies || result === "unmodelled")
        : namesSubresource(match, object, request) && selectsNamespaceOf(match, object, context.store);
    return couldStop && actsOn(object, context.store) ? [""] : [];
  };
}
