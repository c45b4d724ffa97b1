// A request as the expressions of both policy engines see it.

import { withMetadata } from "../../api/edits.ts";
import { groupOf, pluralOf, versionOf } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { AdmissionRequest, PolicyRequest, User } from "../../engine/admission-request.ts";
import { serviceAccountUser, targetOf } from "../../engine/admission-request.ts";
import type { JsonMap } from "../../support/json.ts";

export interface UserInfo {
  username: string;
  groups: string[];
}

const ADMINISTRATOR: User = { name: "kubernetes-admin", groups: ["kubeadm:cluster-admins"] };

function programNamed(requester: string): User {
  if (requester.startsWith("system:node:")) return { name: requester, groups: ["system:nodes"] };
  const home = requester.startsWith("kyverno-") ? "kyverno" : "kube-system";
  return { name: requester.startsWith("system:") ? requester : serviceAccountUser(home, requester), groups: [] };
}

/** Who policies see as asking: a program, or the user, who by default is the administrator that kubeadm sets up. */
export function userInfoOf({
  requester,
  user = ADMINISTRATOR,
}: Pick<AdmissionRequest, "requester" | "user">): UserInfo {
  const { name, groups } = requester === undefined ? user : programNamed(requester);
  const namespace = /^system:serviceaccount:([^:]+):/.exec(name)?.[1];
  // As with kubectl --as, groups that are given replace those of a service account.
  const implied =
    namespace && groups.length === 0 ? ["system:serviceaccounts", `system:serviceaccounts:${namespace}`] : [];
  return { username: name, groups: [...new Set([...groups, ...implied, "system:authenticated"])] };
}

/** A name that is yet to be generated is absent, not empty. */
export const asSent = (object: KubeObject): object =>
  object.metadata.name ? object : withMetadata(object, { name: undefined });

const OPTIONS_KINDS = { CREATE: "CreateOptions", UPDATE: "UpdateOptions", DELETE: "DeleteOptions" };

/** The fields of the variable `request` on which the engines agree. */
export function requestFieldsOf(request: PolicyRequest): JsonMap {
  const { operation, object, subresource } = request;
  const groupVersionOf = ({ apiVersion }: KubeObject) => ({
    group: groupOf(apiVersion),
    version: versionOf(apiVersion),
  });
  const target = targetOf(request);
  const kind = { ...groupVersionOf(object), kind: object.kind };
  const resource = { ...groupVersionOf(target), resource: pluralOf(target.kind) };
  return {
    operation,
    name: object.metadata.name || undefined,
    kind,
    requestKind: kind,
    resource,
    requestResource: resource,
    subResource: subresource?.name,
    requestSubResource: subresource?.name,
    dryRun: false,
    userInfo: userInfoOf(request),
    options: { apiVersion: "meta.k8s.io/v1", kind: OPTIONS_KINDS[operation], ...request.options },
  };
}
