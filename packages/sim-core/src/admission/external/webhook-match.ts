// Which requests the API server sends to a webhook.
import { bareKind, groupOf, isKnownKind, pluralOf, versionOf } from "../../api/kinds.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { PolicyRequest } from "../../engine/admission-request.ts";
import { targetOf } from "../../engine/admission-request.ts";
import { allows, coversResource, selectsNamespaceOf } from "../cel/match.ts";
import type { Condition } from "../cel/webhook-conditions.ts";
import type { PolicyContext } from "../policies/policy.ts";
import type { ExternalAdmitter, Match } from "./admitter.ts";
import { type WebhookSpec, webhooksIn } from "./webhook-spec.ts";

export type CompileCondition = (expression: string) => Condition | undefined;

function covers({ rules, matchPolicy }: WebhookSpec, request: PolicyRequest): boolean {
  const [{ operation, subresource }, object] = [request, targetOf(request)];
  const { apiVersion, kind, metadata } = object;
  const hasOtherVersions = !isKnownKind(object) || /Autoscaler$|Policy$/.test(kind);
  const resource = pluralOf(bareKind(kind));
  return rules.some(
    (rule) =>
      allows(rule.operations, operation) &&
      allows(rule.apiGroups, groupOf(apiVersion)) &&
      (allows(rule.apiVersions, versionOf(apiVersion)) || (matchPolicy === "Equivalent" && hasOtherVersions)) &&
      allows([rule.scope], metadata.namespace ? "Namespaced" : "Cluster") &&
      coversResource(rule.resources, resource, subresource?.name),
  );
}

function isSelected(webhook: WebhookSpec, request: PolicyRequest, { store }: PolicyContext): boolean {
  const { object, oldObject = object } = request;
  return (
    [object, oldObject].some((one) => matchesSelector(webhook.objectSelector, one.metadata.labels)) &&
    selectsNamespaceOf(webhook, object, store)
  );
}

export function hooksOfConfiguration(source: KubeObject, compile: CompileCondition | undefined): ExternalAdmitter[] {
  return webhooksIn(source).map((webhook) => {
    const conditions = webhook.matchConditions.map(({ expression }) => expression && compile?.(expression));
    function match(request: PolicyRequest, context: PolicyContext): Match {
      if (!isSelected(webhook, request, context)) return "no";
      const results = conditions.map((holds) => (holds ? holds(request, context) : undefined));
      if (results.includes(false)) return "no";
      return results.includes(undefined) ? "maybe" : "yes";
    }
    return {
      id: `webhook/${source.metadata.name}`,
      title: `The webhook ${webhook.name}`,
      source,
      mutates: source.kind === "MutatingWebhookConfiguration",
      content: webhook,
      webhook,
      covers: (request) => covers(webhook, request),
      match,
    };
  });
}
