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
  return {
    username: `system:serviceaccount:kube-system:${requester}`,
    groups: ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"],
  };
}
