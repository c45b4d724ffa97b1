import { pod } from "../../../testing/builders.ts";
import { admit } from "./admit.ts";

export const rule = (resources = ["pods"], apiGroups = [""]) => ({
  resourceRules: [{ apiGroups, apiVersions: ["v1"], operations: ["CREATE", "UPDATE"], resources }],
});

export const checks = (...expressions) => ({ validations: expressions.map((expression) => ({ expression })) });
export const when = (expression) => ({ matchConditions: [{ name: "when", expression }] });
export const applying = (expression) => ({ patchType: "ApplyConfiguration", applyConfiguration: { expression } });
export const patching = (expression) => ({ patchType: "JSONPatch", jsonPatch: { expression } });

export const kyverno = (kind, spec, metadata = {}) => ({
  apiVersion: "policies.kyverno.io/v1",
  kind,
  metadata: { name: "rule", ...metadata },
  spec: { matchConstraints: rule(), ...spec },
});

export function native(spec, binding = {}) {
  const apiVersion = "admissionregistration.k8s.io/v1";
  const kind = `${spec.mutations ? "Mutating" : "Validating"}AdmissionPolicy`;
  return [
    { apiVersion, kind, metadata: { name: "rule" }, spec: { matchConstraints: rule(), ...spec } },
    {
      apiVersion,
      kind: `${kind}Binding`,
      metadata: { name: "use" },
      spec: { policyName: "rule", validationActions: ["Deny"], ...binding },
    },
  ];
}

/** The value as a string, or `error: ` and the reason. */
export function evaluated(expression, object = pod("web")) {
  const validations = [{ expression: `string(${expression}) == '?'`, messageExpression: `string(${expression})` }];
  const { denial } = admit(native({ validations }), object);
  return denial.replace(/^.*?denied request: /, "").replace(/^expression '.*' resulted in error/s, "error");
}
