// The variables that every rule starts with.

import { refOf } from "../../../api/ref.ts";
import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../../engine/admission-request.ts";
import type { JsonMap } from "../../../support/json.ts";
import type { PolicyContext } from "../../policies/policy.ts";
import { asSent, requestFieldsOf, userInfoOf } from "../../policies/request-view.ts";
import { StepBudget } from "../budget.ts";
import { imagesOf } from "./images.ts";
import { rolesOf } from "./roles.ts";
import { RuleScope } from "./scope.ts";

function requestVariable(request: PolicyRequest, granted: ReturnType<typeof rolesOf> | undefined): JsonMap {
  const { object, oldObject } = request;
  return {
    ...requestFieldsOf(request),
    object: asSent(object),
    oldObject: oldObject ?? null,
    namespace: object.kind === "Namespace" ? object.metadata.name : object.metadata.namespace,
    roles: granted?.roles,
    clusterRoles: granted?.clusterRoles,
  };
}

interface Reader {
  /** Of a `Policy`. */
  namespace?: string;
  /** Roles are looked up only for a rule that speaks of them. */
  mentionsRoles?: boolean;
}

export function scopeOf(
  request: PolicyRequest,
  { store, unixMs }: PolicyContext,
  { namespace, mentionsRoles }: Reader,
): RuleScope {
  const { kind, metadata } = request.object;
  // The count tells apart replicas that have no name yet.
  const seed = () => `${refOf(request.object)} ${metadata.generateName} ${store.count(kind)}`;
  const account = (part: number) => userInfoOf(request).username.split(":")[part] ?? "";
  const lookup = (name: string) => {
    if (name === "serviceAccountName") return account(3);
    return name === "serviceAccountNamespace" ? account(2) : undefined;
  };
  return new RuleScope({ store, unixMs, seed, policyNamespace: namespace, budget: new StepBudget() }, lookup)
    .withLazy("images", () => imagesOf(request.object))
    .withLazy("request", () => requestVariable(request, mentionsRoles ? rolesOf(request, store) : undefined));
}

export const withRequestObject = (scope: RuleScope, object: KubeObject): RuleScope =>
  scope.withLazy("request", () => ({ ...(scope.lookup("request") as JsonMap), object: asSent(object) }));
