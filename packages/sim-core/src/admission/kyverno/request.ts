// The variables that every rule starts with.
import type { AdmissionRequest } from "../../engine/api.ts";
import type { StoreReader } from "../../engine/store.ts";
import type { JsonMap } from "../../objects/json.ts";
import { groupOf, pluralOf } from "../../objects/kinds.ts";
import { refOf } from "../../objects/ref.ts";
import type { KubeObject } from "../../objects/shapes/meta.ts";
import type { PolicyContext } from "../policy.ts";
import { userInfoOf } from "../requester.ts";
import { Budget } from "./budget.ts";
import { imagesOf } from "./images.ts";
import { rolesOf } from "./roles.ts";
import type { Operation } from "./schema.ts";
import { Scope } from "./scope.ts";

/** On DELETE, `object` is the one that goes: Kyverno reads `request.object` as `request.oldObject` then. */
export interface Request extends Omit<AdmissionRequest, "operation"> {
  operation: Operation;
  subresource?: string;
}

export const versionOf = (apiVersion: string): string => apiVersion.slice(apiVersion.indexOf("/") + 1);

/** A name that is yet to be generated is absent, not empty. */
const asSent = (object: KubeObject) =>
  object.metadata.name === "" ? { ...object, metadata: { ...object.metadata, name: undefined } } : object;

function requestVariable(request: Request, store: StoreReader): JsonMap {
  const { object, oldObject, operation } = request;
  const groupVersion = { group: groupOf(object.apiVersion), version: versionOf(object.apiVersion) };
  const kind = { ...groupVersion, kind: object.kind };
  const resource = { ...groupVersion, resource: pluralOf(object.kind) };
  return {
    operation,
    object: asSent(object),
    oldObject: oldObject ?? null,
    name: object.metadata.name || undefined,
    namespace: object.kind === "Namespace" ? object.metadata.name : object.metadata.namespace,
    kind,
    requestKind: kind,
    resource,
    requestResource: resource,
    dryRun: false,
    userInfo: userInfoOf(request),
    get roles() {
      return rolesOf(request, store).roles;
    },
    get clusterRoles() {
      return rolesOf(request, store).clusterRoles;
    },
  };
}

export function scopeOf(
  request: Request,
  { store, unixMs }: PolicyContext,
  policyNamespace: string | undefined,
): Scope {
  const { kind, metadata } = request.object;
  // The count tells apart replicas that have no name yet.
  const seed = () => `${refOf(request.object)} ${metadata.generateName} ${store.count(kind)}`;
  const account = (part: number) => userInfoOf(request).username.split(":")[part] ?? "";
  const lookup = (name: string) => {
    if (name === "serviceAccountName") return account(3);
    return name === "serviceAccountNamespace" ? account(2) : undefined;
  };
  return new Scope({ store, unixMs, seed, policyNamespace, budget: new Budget() }, lookup)
    .withLazy("images", () => imagesOf(request.object))
    .withLazy("request", () => requestVariable(request, store));
}

export const withRequestObject = (scope: Scope, object: KubeObject): Scope =>
  scope.withLazy("request", () => {
    const fields = Object.getOwnPropertyDescriptors(scope.lookup("request") as JsonMap);
    return Object.defineProperties({}, { ...fields, object: { value: asSent(object), enumerable: true } });
  });
