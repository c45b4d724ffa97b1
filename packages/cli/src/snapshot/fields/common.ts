// Metadata, selectors and quantities.

import {
  APP_ARMOR_ANNOTATION,
  groupOf,
  KNOWN_KINDS,
  LAST_APPLIED_ANNOTATION,
  NAMESPACE_PLACEMENT,
} from "@simsched/core/internal";
import { allOf, entries, type FieldFilter, fields, key, name, type Trimming, text } from "./rules.ts";

/** Those that the simulation reads, and whose values are numbers, times or fixed words. */
const PLAIN_ANNOTATION = new RegExp(
  `^(?:${[
    "simsched/(?:startup|shutdown|run-for|exit-code|cost-per-hour)",
    String.raw`deployment\.kubernetes\.io/(?:revision|desired-replicas|max-replicas)`,
    String.raw`deprecated\.daemonset\.template\.generation|kubectl\.kubernetes\.io/restartedAt`,
    String.raw`batch\.kubernetes\.io/(?:job-completion-index|cronjob-scheduled-timestamp)`,
    String.raw`controller\.kubernetes\.io/pod-deletion-cost|pv\.kubernetes\.io/bind-completed`,
    String.raw`storageclass\.(?:beta\.)?kubernetes\.io/is-default-class`,
    String.raw`cluster-autoscaler\.kubernetes\.io/(?!safe-to-evict-local-volumes).*`,
    String.raw`karpenter\.sh/(?:do-not-disrupt|nodepool-hash)`,
    String.raw`descheduler\.alpha\.kubernetes\.io/.*|autoscaling\.keda\.sh/(?:paused.*|force-activation)`,
    String.raw`pod-policies\.kyverno\.io/autogen-controllers`,
    String.raw`helm\.sh/hook(?:-weight|-delete-policy)?`,
    String.raw`(?:configmap\.|secret\.)?reloader\.stakater\.com/(?:auto|search|match)`,
    String.raw`cnpg\.io/(?:hibernation|reconciliationLoop)|strimzi\.io/pause-reconciliation|scale-down-deadline`,
    String.raw`rollout\.argoproj\.io/revision`,
    // What turns a sidecar injector on or off, and sizes its sidecar.
    String.raw`sidecar\.istio\.io/(?:inject|nativeSidecar|proxy(?:CPU|Memory)(?:Limit)?)`,
    String.raw`linkerd\.io/inject|config\.linkerd\.io/proxy-(?:cpu|memory)-(?:request|limit)`,
    String.raw`vault\.hashicorp\.com/agent-(?:inject|pre-populate(?:-only)?|(?:requests|limits)-(?:cpu|mem))`,
    String.raw`dapr\.io/(?:enabled|sidecar-(?:cpu|memory)-(?:request|limit))`,
    String.raw`consul\.hashicorp\.com/connect-inject|kuma\.io/sidecar-injection`,
  ].join("|")})$`,
);
/** Those whose values are names. */
const NAMING_ANNOTATION = new RegExp(
  `^(?:${[
    String.raw`simsched/node-group|vpaObservedContainers|kubernetes\.io/config\.mirror`,
    String.raw`volume\.kubernetes\.io/selected-node|volume\.beta\.kubernetes\.io/storage-class`,
    String.raw`cluster-autoscaler\.kubernetes\.io/safe-to-evict-local-volumes`,
    String.raw`(?:configmap|secret)\.reloader\.stakater\.com/reload`,
    String.raw`(?:sidecar|instrumentation)\.opentelemetry\.io/inject(?:-[a-z-]+)?|inject\.istio\.io/templates`,
  ].join("|")})$`,
);
/** Those of which it matters only that they are there. */
const MARKING_ANNOTATION = /^cnpg\.io\/(?:podPatch|fencedInstances)$/;

export const annotations = entries((field, value, trimming) => {
  if (PLAIN_ANNOTATION.test(field)) return [field, value];
  if (MARKING_ANNOTATION.test(field)) return [field, value === "[]" ? value : "trimmed"];
  if (NAMING_ANNOTATION.test(field) || NAMESPACE_PLACEMENT.includes(field)) return [field, trimming.name(value)];
  if (field.startsWith(APP_ARMOR_ANNOTATION))
    return [trimming.key(field), value.replace(/(?<=^localhost\/).*/s, trimming.name)];
  return field !== LAST_APPLIED_ANNOTATION && trimming.isPolicyAnnotation(field) ? [field, value] : undefined;
});

export const labels = entries((field, value, trimming) => [trimming.key(field), trimming.name(value)]);

/** Also in a quota's spellings: `requests.example.com/gpu`, `gold.storageclass.storage.k8s.io/requests.storage`. */
function resourceNamed(resource: string, trimming: Trimming): string {
  const [, className, perClass] =
    /^(.*)(\.(?:storageclass\.storage|deviceclass\.resource)\.k8s\.io\/.*)$/.exec(resource) ?? [];
  if (perClass) return trimming.name(className!) + perClass;
  const [, ofClass, deviceClass] = /^(.*deviceclass\.resource\.kubernetes\.io\/)(.*)$/.exec(resource) ?? [];
  if (ofClass) return ofClass + trimming.name(deviceClass!);
  if (/^[^/]*$|^count\/[a-z]+(?:\.(?:apps|batch|policy|autoscaling|[a-z.]+\.k8s\.io))?$/.test(resource))
    return resource;
  const [prefix = ""] = /^(?:requests\.|limits\.|count\/)/.exec(resource) ?? [];
  return prefix + trimming.key(resource.slice(prefix.length));
}

export const resourceName = text(resourceNamed);
export const quantities = entries((resource, amount, trimming) => [resourceNamed(resource, trimming), amount]);
export const resources = fields("", { ...allOf(quantities, "requests limits"), claims: fields("", { name }) });

export const requirements = fields("operator", { key, values: name });
export const selector = fields("", { matchLabels: labels, matchExpressions: requirements });
export const nodeTerm = fields("", {
  matchExpressions: requirements,
  matchFields: fields("key operator", { values: name }),
});
export const nodeSelector = fields("", { nodeSelectorTerms: nodeTerm });
export const tolerations = fields("operator effect tolerationSeconds", { key, value: name });

const KNOWN_GROUPS = new Set(["*", ...KNOWN_KINDS.map(({ group }) => group)]);
const groupNamed = (group: string, trimming: Trimming) => (KNOWN_GROUPS.has(group) ? group : trimming.name(group));

export const apiGroup = text(groupNamed);
export const apiVersion = text((value, trimming) => {
  const group = groupOf(value);
  return groupNamed(group, trimming) + value.slice(group.length);
});
export const reference = fields("kind controller blockOwnerDeletion", {
  apiVersion,
  ...allOf(name, "name namespace uid"),
});

export const templateMetadata = fields("", { name, labels, annotations, finalizers: key });
export const metadata = fields("generation creationTimestamp deletionTimestamp deletionGracePeriodSeconds", {
  ...allOf(name, "name generateName namespace uid"),
  labels,
  annotations,
  ownerReferences: reference,
  finalizers: key,
});

const CONDITION = "status lastTransitionTime lastUpdateTime lastHeartbeatTime";
const conditionType = text((value, trimming) => (value.includes("/") ? trimming.key(value) : value));
const reason = text((value) => (/^[A-Z][A-Za-z]*$/.test(value) ? value : undefined));
/** Other messages can quote anything. These two tell why a pod is Pending, and which ReplicaSet is the new one. */
const message = text((value, { isAnonymous }) =>
  !isAnonymous && /^(?:0\/\d+ nodes are available|no nodes available|ReplicaSet ")/.test(value) ? value : undefined,
);

export const conditions: FieldFilter = fields(CONDITION, { type: conditionType, reason, message });
export const readinessGates = fields("", { conditionType });
