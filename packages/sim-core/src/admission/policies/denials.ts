// How each host words the denial of a request by its policies.

import type { Refusal } from "../../api/admission.ts";
import { nameOfRef } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { groupBy } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { forbidden } from "../refusal.ts";
import type { Policy, RuleOutcome } from "./policy.ts";
import type { PolicyGroup } from "./routes.ts";

export interface RuleFailure extends RuleOutcome {
  policy: Policy;
}

/** `ClusterPolicy/spread-pods (autogen-hostname)`. */
export const ruleNameOf = ({ policy, rule }: RuleFailure): string => (rule ? `${policy.ref} (${rule})` : policy.ref);

const policyNameOf = ({ policy }: RuleFailure) => nameOfRef(policy.ref);

function yamlScalar(text: string): string {
  if (text.includes("\n")) return `|-\n${text.trimEnd().replace(/^/gm, "    ")}`;
  return /^$|^[\s!&*{}[\],#|>@`"'%]|: | #|[:\s]$/.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

/** Kyverno lists the rules that failed as YAML. */
function blockedMessage({ kind, metadata }: KubeObject, findings: readonly RuleFailure[]): string {
  const policies = [...groupBy(findings, policyNameOf)].sort(([a], [b]) => compareText(a, b));
  const lines = policies.flatMap(([name, failed]) => [
    `${name}:`,
    ...failed.map(({ rule, message = "" }) => `  ${rule}: ${yamlScalar(message)}`).sort(),
  ]);
  const resource = `${kind}/${metadata.namespace ?? ""}/${metadata.name}`;
  return `\n\nresource ${resource} was blocked due to the following policies \n\n${lines.join("\n")}\n`;
}

function kyvernoReason({ host, phase }: PolicyGroup, object: KubeObject, findings: readonly RuleFailure[]): string {
  if (host === "kyverno-cel") return findings.map(({ message }) => message).join("; ");
  if (phase === "validate") return blockedMessage(object, findings);
  const name = policyNameOf(findings[0]!);
  const rules = findings.map(({ rule, message }) => `${rule}: ${message}`).join(" ");
  return `mutation policy ${name} error: failed to apply policy ${name} rules [${rules}]`;
}

/** The findings are those that deny, and there is at least one. */
export function denialBy(group: PolicyGroup, object: KubeObject, findings: readonly RuleFailure[]): Refusal {
  const fields = findings.map(({ policy, path }) => ({ object: policy.ref, path }));
  const why = { rule: ruleNameOf(findings[0]!), kind: "Policy" as const, waitsOn: [], fields };
  if (!group.webhook) {
    const { message = "" } = findings[0]!;
    // The API server says what is forbidden only for a validating policy.
    return group.phase === "mutate" ? { admitted: false, message, ...why } : forbidden(object, message, why);
  }
  const message = `admission webhook "${group.webhook.name}" denied the request: ${kyvernoReason(group, object, findings)}`;
  return { admitted: false, message, ...why };
}
