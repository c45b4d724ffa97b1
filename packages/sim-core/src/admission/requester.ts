import type { AdmissionRequest } from "../engine/api.ts";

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
