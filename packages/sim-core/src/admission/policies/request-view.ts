// A request as the expressions of both policy engines see it.

import { withMetadata } from "../../api/edits.ts";
import { groupOf, pluralOf, versionOf } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { AdmissionRequest } from "../../engine/admission-request.ts";
import type { JsonMap } from "../../support/json.ts";
import type { PolicyRequest } from "./policy.ts";

export interface UserInfo {
  username: string;
  groups: string[];
}

/** Who policies see as asking: a controller's service account, or the administrator that kubeadm sets up. */
export function userInfoOf({ requester }: Pick<AdmissionRequest, "requester">): UserInfo {
  if (requester === undefined) {
    return { username: "kubernetes-admin", groups: ["kubeadm:cluster-admins", "system:authenticated"] };
  }
  const namespace = requester.startsWith("kyverno-") ? "kyverno" : "kube-system";
  return {
    username: `system:serviceaccount:${namespace}:${requester}`,
    groups: ["system:serviceaccounts", `system:serviceaccounts:${namespace}`, "system:authenticated"],
  };
}

/** A name that is yet to be generated is absent, not empty. */
export const asSent = (object: KubeObject): object =>
  object.metadata.name ? object : withMetadata(object, { name: undefined });

/** The fields of the variable `request` on which the engines agree. */
export function requestFieldsOf(request: PolicyRequest): JsonMap {
  const { operation, object } = request;
  const groupVersion = { group: groupOf(object.apiVersion), version: versionOf(object.apiVersion) };
  const kind = { ...groupVersion, kind: object.kind };
  const resource = { ...groupVersion, resource: pluralOf(object.kind) };
  return {
    operation,
    name: object.metadata.name || undefined,
    kind,
    requestKind: kind,
    resource,
    requestResource: resource,
    dryRun: false,
    userInfo: userInfoOf(request),
  };
}
