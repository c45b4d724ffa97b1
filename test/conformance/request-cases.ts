// Deletions, evictions, scales, cordons and finalizer removals, under a policy or a webhook that has no endpoints.
import type { KubeObject } from "@simsched/core/api/shapes/meta";

export interface RequestCase {
  name: string;
  /** Created first. A pod with a `nodeName` runs there. */
  objects: KubeObject[];
  guard: KubeObject[];
  /** An entry of a timeline, without its time. */
  act: { delete?: string; drain?: string; cordon?: string; scale?: { target: string; replicas: number } };
  /** The controller's event that tells the outcome. Without it, the answer to the user does. */
  event?: string;
}

const ADMISSION = "admissionregistration.k8s.io/v1";
const metadata = { name: "web", namespace: "default", labels: { app: "web" } };
const podSpec = { containers: [{ name: "app", image: "example.com/app:1" }] };
const template = { metadata: { labels: metadata.labels }, spec: podSpec };
const selector = { matchLabels: metadata.labels };

const POD = { apiVersion: "v1", kind: "Pod", metadata, spec: { ...podSpec, nodeName: "a" } };
const workload = (kind: string, more = {}) => ({
  apiVersion: "apps/v1",
  kind,
  metadata,
  spec: { replicas: 1, selector, template, ...more },
});
const DEPLOYMENT = workload("Deployment");

function rule(operation: string, resource: string) {
  const apiGroups = [resource.startsWith("deployments") ? "apps" : resource.startsWith("*") ? "*" : ""];
  return { apiGroups, apiVersions: ["*"], operations: [operation], resources: [resource] };
}

/** Its message shows what the expression `shown` sees. */
function policy(operation: string, resource: string, expression = "false", shown?: string, match = {}): KubeObject[] {
  const spec = {
    matchConstraints: { resourceRules: [rule(operation, resource)], ...match },
    validations: [{ expression, messageExpression: shown }],
  };
  const binding = { policyName: "guard", validationActions: ["Deny"] };
  return [
    { apiVersion: ADMISSION, kind: "ValidatingAdmissionPolicy", metadata: { name: "guard" }, spec },
    { apiVersion: ADMISSION, kind: "ValidatingAdmissionPolicyBinding", metadata: { name: "guard" }, spec: binding },
  ];
}

function deadWebhook(operation: string, resource: string, more = {}, kind = "ValidatingWebhookConfiguration") {
  const own = { name: "guard", namespace: "default" };
  const labels = { app: "guard" };
  const webhook = {
    name: "guard.example.com",
    admissionReviewVersions: ["v1"],
    sideEffects: "None",
    clientConfig: { service: own },
    rules: [rule(operation, resource)],
    ...more,
  };
  const spec = { replicas: 0, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: podSpec } };
  return [
    { apiVersion: "v1", kind: "Service", metadata: own, spec: { selector: labels, ports: [{ port: 443 }] } },
    { apiVersion: "apps/v1", kind: "Deployment", metadata: own, spec },
    { apiVersion: ADMISSION, kind, metadata: { name: "guard" }, webhooks: [webhook] },
  ] as KubeObject[];
}

const REQUEST =
  `[request.operation, request.kind.group, request.kind.kind, request.resource.group, request.resource.resource,
  has(request.subResource) ? request.subResource : '-', request.name, string(request.options.kind)].join(' ')`.replace(
    /\n */,
    " ",
  );
const USER = "request.userInfo.username";
const ofWeb = { objectSelector: selector };
const deletion = { objects: [POD], act: { delete: "pod/web" } };
const eviction = { objects: [POD], act: { drain: "node/a" } };
const cordon = { objects: [], act: { cordon: "node/a" } };
const scale = (replicas: number, object = DEPLOYMENT) => ({
  objects: [object],
  act: { scale: { target: `${object.kind}/web`, replicas } },
});
const shrinking = (kind: string, more = {}) => ({ ...scale(0, workload(kind, more)), event: "FailedDelete" });

export const REQUEST_CASES: RequestCase[] = [
  { name: "what a policy sees of a deletion", ...deletion, guard: policy("DELETE", "pods", "false", REQUEST) },
  { name: "a deletion has no object", ...deletion, guard: policy("DELETE", "pods", "object != null") },
  { name: "a selector reads what is deleted", ...deletion, guard: policy("DELETE", "pods", "false", undefined, ofWeb) },
  { name: "an error refuses a deletion", ...deletion, guard: policy("*", "pods", "object.spec.nodeName == 'a'") },
  { name: "a dead webhook refuses a deletion", ...deletion, guard: deadWebhook("DELETE", "pods") },
  {
    name: "so does a mutating one",
    ...deletion,
    guard: deadWebhook("DELETE", "pods", {}, "MutatingWebhookConfiguration"),
  },
  {
    name: "one that fails open does not",
    ...deletion,
    guard: deadWebhook("DELETE", "pods", { failurePolicy: "Ignore" }),
  },
  {
    name: "what a policy sees of an eviction",
    ...eviction,
    guard: policy("CREATE", "pods/eviction", "false", REQUEST),
  },
  { name: "an eviction is no deletion", ...eviction, guard: policy("DELETE", "pods") },
  {
    name: "nor is it the creation of a pod",
    ...eviction,
    guard: policy("CREATE", "pods", "request.kind.kind == 'Pod'"),
  },
  {
    name: "an Eviction has no labels",
    ...eviction,
    guard: policy("CREATE", "pods/eviction", "false", undefined, ofWeb),
  },
  { name: "a dead webhook refuses an eviction", ...eviction, guard: deadWebhook("CREATE", "pods/eviction") },
  {
    name: "a match condition lets an eviction past",
    ...eviction,
    guard: deadWebhook("CREATE", "pods/eviction", {
      matchConditions: [{ name: "db", expression: "object.metadata.name == 'db'" }],
    }),
  },
  {
    name: "what a policy sees of a scale",
    ...scale(3),
    guard: policy("UPDATE", "deployments/scale", "false", REQUEST),
  },
  {
    name: "a Scale has both counts",
    ...scale(3),
    guard: policy(
      "UPDATE",
      "*/scale",
      "false",
      "string(oldObject.spec.replicas) + ' to ' + string(object.spec.replicas) + ' of ' + object.status.selector",
    ),
  },
  {
    name: "a Scale leaves out 0",
    ...scale(0),
    guard: policy("UPDATE", "deployments/scale", "object.spec.replicas > 0"),
  },
  {
    name: "a scale is no update of the Deployment",
    ...scale(3),
    guard: policy("UPDATE", "deployments", "object.spec.replicas < 2"),
  },
  { name: "a dead webhook refuses a scale", ...scale(3), guard: deadWebhook("UPDATE", "deployments/scale") },
  {
    name: "a policy refuses a cordon",
    ...cordon,
    guard: policy("UPDATE", "nodes", "!has(object.spec.unschedulable)", REQUEST),
  },
  { name: "a dead webhook refuses a cordon", ...cordon, guard: deadWebhook("UPDATE", "nodes") },
  { name: "a ReplicaSet may not delete", ...shrinking("ReplicaSet"), guard: policy("DELETE", "pods", "false", USER) },
  { name: "a StatefulSet may not delete", ...shrinking("StatefulSet"), guard: policy("DELETE", "pods", "false", USER) },
];

/** Generated names differ from run to run. */
export const withoutPodNames = (message: string): string => message.replace(/\bweb-[a-z0-9]{5}\b/g, "web-*");
