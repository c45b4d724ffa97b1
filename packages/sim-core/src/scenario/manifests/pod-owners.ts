// Which objects of kinds that are not simulated may own pods. An unlisted kind passes only if it is plainly harmless.

import { bareKind, groupOf, isKnownKind } from "../../api/kinds.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import { isMap, type JsonMap } from "../../support/json.ts";

const EVERY_KIND = /./;

/** By API group: the kinds whose controllers run pods, or replace the nodes under them. */
const KNOWN_OWNERS: [group: RegExp, kinds: RegExp][] = [
  [/^$/, /^ReplicationController$/],
  [/^gateway\.networking\.k8s\.io$/, /^Gateway$/],
  [/^monitoring\.coreos\.com$/, /^(?:Prometheus|PrometheusAgent|Alertmanager|ThanosRuler)$/],
  [/^postgresql\.cnpg\.io$/, /^(?:Cluster|Pooler)$/],
  [/^kafka\.strimzi\.io$/, /^Kafka(?:NodePool|Connect|Bridge|MirrorMaker2?)?$/],
  [/^argoproj\.io$/, /^(?:Experiment|Application|ApplicationSet|Workflow|CronWorkflow|EventSource|Sensor)$/],
  [/^(?:helm|kustomize)\.toolkit\.fluxcd\.io$|^helm\.cattle\.io$|^serving\.knative\.dev$/, EVERY_KIND],
  [/^rendering\.simsched$/, EVERY_KIND],
  [/^tekton\.dev$/, /Run$/],
  [/^keda\.sh$/, /^ScaledJob$/],
  [/^kueue\.x-k8s\.io$/, /^ClusterQueue$/],
  [/^karpenter\.|^eks\.amazonaws\.com$|^autoscaling\.x-k8s\.io$/, EVERY_KIND],
];

/** By API group: the kinds that only configure something that already runs. Policies have notices of their own. */
const KNOWN_HARMLESS: [group: RegExp, kinds: RegExp][] = [
  [/^$|(?:^|\.)(?:k8s\.io|kyverno\.io|gatekeeper\.sh|cert-manager\.io|external-secrets\.io)$/, EVERY_KIND],
  [/^(?:networking|security|telemetry)\.istio\.io$|^(?:policy\.)?linkerd\.io$/, EVERY_KIND],
  [/^(?:source|notification|image)\.toolkit\.fluxcd\.io$/, EVERY_KIND],
  [/^source\.extensions\.fluxcd\.io$/, EVERY_KIND],
  [/^traefik\.(?:io|containo\.us)$|^configuration\.konghq\.com$|^elbv2\.k8s\.aws$|^networking\.gke\.io$/, EVERY_KIND],
  [/^monitoring\.coreos\.com$/, /^(?:ServiceMonitor|PodMonitor|Probe|PrometheusRule|ScrapeConfig|AlertmanagerConfig)$/],
  [/^kafka\.strimzi\.io$/, /^Kafka(?:Topic|User)$/],
  [/^argoproj\.io$/, /^AppProject$|Template$/],
  [/^keda\.sh$/, /TriggerAuthentication$/],
  [/^kueue\.x-k8s\.io$/, /^(?:LocalQueue|ResourceFlavor|WorkloadPriorityClass)$/],
  [/^cloud\.google\.com$/, /^BackendConfig$/],
  [/^longhorn\.io$/, /^Node$/],
  [/^route\.openshift\.io$/, /^Route$/],
  [
    /./,
    /NetworkPolicy$|Issuer$|SecurityException$|^(?:SealedSecret|SecretProviderClass|GrafanaDashboard|DNSEndpoint)$/,
  ],
];

const anyOf = (words: string) => new RegExp(words.trim().split(/\s+/).join("|"), "i");

const TELLING_KIND = anyOf(`cluster server database db$ sql instance pool set$ group$ deploy release chart app stack
  service$ job run$ workflow pipeline task build runner worker agent collector gateway proxy broker cache queue store
  engine operator controller install machine node pod function model notebook tenant backup restore scale
  redis valkey mongo postgres maria kafka rabbit elastic search kibana grafana vault keycloak etcd nats minio`);

const TELLING_FIELD = anyOf(`replica instance count$ size scale shard member worker node pod container image resources
  cpu memory gpu storage volume disk capacity template affinity toleration version chart values command schedule
  parallel plan tier profile flavor class preset source repo manifest deploy install workload target`);

/** Any other number may be a count of pods. */
const HARMLESS_NUMBER_FIELD = anyOf("port percent weight priority ttl timeout interval seconds days threshold code");
const QUANTITY_OR_IMAGE = /^\d+(?:\.\d+)?(?:[kMGTP]i?|Ki)?$|^[\w.-]+(?:\/[\w.-]+)*(?::[\w.-]+|@sha256:\w+)$/;

/** All that an object says, apart from what it is and how it fares. */
export const contentOf = ({ apiVersion: _, kind: _kind, metadata: _data, status: _status, ...content }: KubeObject) =>
  content as JsonMap;

function isPlain(value: unknown, field: string): boolean {
  if (Array.isArray(value)) return value.every((item) => isPlain(item, field));
  if (!isMap(value))
    return HARMLESS_NUMBER_FIELD.test(field) || (typeof value !== "number" && !QUANTITY_OR_IMAGE.test(String(value)));
  const entries = Object.entries(value);
  // An empty map asks for an operator's defaults.
  return entries.length > 0 && entries.every(([key, inner]) => !TELLING_FIELD.test(key) && isPlain(inner, key));
}

/** Going by the object alone. */
export function mayOwnPods(object: KubeObject): boolean {
  const { apiVersion, kind } = object;
  const isIn = (table: typeof KNOWN_OWNERS) =>
    table.some(([group, kinds]) => group.test(groupOf(apiVersion)) && kinds.test(bareKind(kind)));
  if (isIn(KNOWN_OWNERS)) return true;
  if (isKnownKind(object) || isIn(KNOWN_HARMLESS)) return false;
  return TELLING_KIND.test(kind) || !isPlain(contentOf(object), "");
}

/** Directly or through other objects, and as their controller or not. */
export function ownsPodsAmong(owner: KubeObject, objects: readonly KubeObject[]): boolean {
  const reached = new Set([owner]);
  for (const { kind, metadata } of reached) {
    for (const object of objects) {
      const { namespace, ownerReferences } = object.metadata;
      if ((metadata.namespace ?? namespace) !== namespace || !Array.isArray(ownerReferences)) continue;
      if (!ownerReferences.some((named) => named?.kind === kind && named.name === metadata.name)) continue;
      if (isPod(object) || isWorkload(object)) return true;
      reached.add(object);
    }
  }
  return false;
}
