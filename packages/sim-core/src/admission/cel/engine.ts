import { groupOf } from "../../api/kinds.ts";
import type { PolicyEngine } from "../policies/policy.ts";
import { readBinding } from "./bindings.ts";
import { compileKubernetesPolicy } from "./kubernetes-policy.ts";
import { KYVERNO_CEL_GROUP, readException } from "./kyverno/exceptions.ts";
import { compileKyvernoPolicy } from "./kyverno/policy.ts";

const KYVERNO_KIND = /^(Namespaced)?(Validating|Mutating|ImageValidating|Generating|Deleting)Policy$/;

/** Bindings and exceptions are no policies, but a broken one is refused here too. */
export const celEngine: PolicyEngine = {
  compile(object) {
    const group = groupOf(object.apiVersion);
    if (group === "admissionregistration.k8s.io") {
      if (object.kind.endsWith("AdmissionPolicy")) return compileKubernetesPolicy(object);
      if (object.kind.endsWith("AdmissionPolicyBinding")) readBinding(object);
    } else if (group === KYVERNO_CEL_GROUP) {
      if (KYVERNO_KIND.test(object.kind)) return compileKyvernoPolicy(object);
      if (object.kind === "PolicyException") readException(object);
    }
    return undefined;
  },
};
