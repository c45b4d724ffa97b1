import type { KubeObject } from "../../../api/shapes/meta.ts";
import type { AdmissionRequest } from "../../../engine/admission-request.ts";
import type { StoreReader } from "../../../engine/state/store.ts";
import { SCHEDULER_USER } from "../../../engine/subresources.ts";
import { type UserInfo, userInfoOf } from "../../policies/request-view.ts";
import { matchesWildcard } from "../patterns/wildcard.ts";
import { fieldOf, textOf } from "../values.ts";

export const BINDING_KINDS = ["RoleBinding", "ClusterRoleBinding"];

export function isSubject(subject: unknown, { username, groups }: UserInfo, defaultNamespace = ""): boolean {
  const [kind, name] = [fieldOf(subject, "kind"), textOf(fieldOf(subject, "name"))];
  if (kind === "Group") return groups.some((group) => matchesWildcard(name, group));
  if (kind === "User") return matchesWildcard(name, username);
  return matchesWildcard(
    `system:serviceaccount:${textOf(fieldOf(subject, "namespace") ?? defaultNamespace)}:${name}`,
    username,
  );
}

function ownRolesOf(requester: string | undefined): string[] {
  if (requester === SCHEDULER_USER) return [requester];
  return requester && !requester.startsWith("system:") ? [`system:controller:${requester}`] : [];
}

/** What the bindings in the input grant, and a controller's own role. Roles are spelled `namespace:name`. */
export function rolesOf(request: Pick<AdmissionRequest, "requester" | "user">, store: StoreReader) {
  const user = userInfoOf(request);
  const roles: string[] = [];
  const clusterRoles = ownRolesOf(request.requester);
  for (const binding of BINDING_KINDS.flatMap((kind) => store.list<KubeObject>(kind))) {
    const [subjects, role] = [fieldOf(binding, "subjects"), fieldOf(binding, "roleRef")];
    const { namespace } = binding.metadata;
    if (!Array.isArray(subjects) || !subjects.some((subject) => isSubject(subject, user, namespace))) continue;
    if (fieldOf(role, "kind") === "Role") roles.push(`${namespace}:${textOf(fieldOf(role, "name"))}`);
    else clusterRoles.push(textOf(fieldOf(role, "name")));
  }
  return { roles: roles.sort(), clusterRoles: clusterRoles.sort() };
}
