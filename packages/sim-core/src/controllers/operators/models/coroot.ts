// Coroot, as coroot/coroot-operator makes it at 43be4e4. That operator deletes nothing that it no longer wants.

import type { WrittenModel } from "../model.ts";
import { copied, under } from "./paths.ts";

type Rule = NonNullable<WrittenModel["objects"]>[number];

const PLACEMENT = "nodeSelector affinity tolerations";
const COMMON = `${PLACEMENT} resources podAnnotations`;
const STORED = `${COMMON} storage`;
const NON_ROOT = { runAsNonRoot: true, runAsUser: 65534, runAsGroup: 65534, fsGroup: 65534 };
const AGENT_SETTINGS = under("spec", "agentsOnly apiKey apiKeySecret metricsRefreshInterval service.port");
const HAS_SERVER = "!has(spec.agentsOnly)";
const HAS_CLICKHOUSE = `\${${HAS_SERVER} && !has(spec.externalClickhouse)}`;
const HAS_PROMETHEUS = `\${${HAS_SERVER} && !has(spec.externalPrometheus) && !spec.storeMetricsInClickhouse}`;

const labelsOf = (component: string) => ({
  "app.kubernetes.io/managed-by": "coroot-operator",
  "app.kubernetes.io/part-of": "${name}",
  "app.kubernetes.io/component": component,
});

/** The operator looks up the newest version of an image that is not given. */
const imageOf = (part: string, app: string) => `\${${part}.?image.name.orValue('ghcr.io/coroot/${app}:current')}`;

const containerOf = (name: string, part: string, image: string) => ({ name, image, ...copied(part, "resources") });

const emptyDir = (name: string) => ({ name, emptyDir: {} });

/** A server, with the init container that writes its configuration. */
const configured = (name: string, part: string, app: string) => ({
  initContainers: [containerOf("config", part, imageOf(part, app))],
  containers: [containerOf(name, part, imageOf(part, app))],
  volumes: [emptyDir("config")],
});

function workloadOf(kind: string, name: string, component: string, part: string, spec: object, pod: object) {
  const labels = labelsOf(component);
  const serviceAccountName = `\${name}-${component.replace("coroot-", "")}`;
  const template = {
    metadata: { labels, annotations: `\${${part}.?podAnnotations}` },
    spec: { serviceAccountName, securityContext: NON_ROOT, ...copied(part, PLACEMENT), ...pod },
  };
  const metadata = { name: `\${name}-${name}`, labels };
  return { apiVersion: "apps/v1", kind, metadata, spec: { selector: { matchLabels: labels }, template, ...spec } };
}

const claimSpecOf = (part: string) => ({
  accessModes: ["ReadWriteOnce"],
  resources: { requests: { storage: `\${${part}.storage.size}` } },
  storageClassName: `\${${part}.storage.?className}`,
});

/** The operator makes a StatefulSet's claims itself, so that it can grow them. */
const claimsOf = (when: string, forEach: string | undefined, name: string, component: string, part: string): Rule => ({
  when,
  forEach,
  prune: false,
  object: {
    apiVersion: "v1",
    kind: "PersistentVolumeClaim",
    metadata: {
      name: `data-\${name}-${name}`,
      labels: labelsOf(component),
      annotations: `\${${part}.storage.?annotations}`,
      ownerReferences: `\${${part}.storage.?reclaimPolicy.orValue('') == 'Retain' ? [] : null}`,
    },
    spec: claimSpecOf(part),
  },
});

function statefulSetOf(name: string, component: string, part: string, replicas: string, pod: object) {
  const spec = { replicas, volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpecOf(part) }] };
  const object = workloadOf("StatefulSet", name, component, part, spec, pod);
  return { prune: false, neverUpdates: ["spec.volumeClaimTemplates"], object };
}

const nodeAgent: Rule = {
  restartsOn: [
    ...AGENT_SETTINGS,
    ...under("spec.nodeAgent", "env image logCollector ebpfTracer ebpfProfiler trackPublicNetworks"),
  ],
  object: workloadOf(
    "DaemonSet",
    "node-agent",
    "coroot-node-agent",
    "spec.nodeAgent",
    { updateStrategy: "${spec.nodeAgent.?update_strategy}" },
    {
      securityContext: null,
      hostPID: true,
      priorityClassName: "${spec.nodeAgent.?priorityClassName}",
      tolerations: "${size(spec.nodeAgent.tolerations) > 0 ? spec.nodeAgent.tolerations : [{'operator': 'Exists'}]}",
      containers: [
        {
          name: "node-agent",
          image: imageOf("spec.nodeAgent", "coroot-node-agent"),
          securityContext: { privileged: true },
          resources: {
            requests: "${spec.nodeAgent.?resources.requests.orValue({'cpu': '100m', 'memory': '200Mi'})}",
            limits: "${spec.nodeAgent.?resources.limits.orValue({'cpu': '500m', 'memory': '1Gi'})}",
          },
        },
      ],
      volumes: [
        { name: "cgroupfs", hostPath: { path: "/sys/fs/cgroup" } },
        { name: "tracefs", hostPath: { path: "/sys/kernel/tracing" } },
        { name: "debugfs", hostPath: { path: "/sys/kernel/debug" } },
        emptyDir("tmp"),
      ],
    },
  ),
};

const clusterAgent: Rule = {
  restartsOn: [...AGENT_SETTINGS, ...under("spec.clusterAgent", "env image kubeStateMetrics")],
  object: workloadOf(
    "Deployment",
    "cluster-agent",
    "coroot-cluster-agent",
    "spec.clusterAgent",
    {},
    {
      containers: [
        containerOf("cluster-agent", "spec.clusterAgent", imageOf("spec.clusterAgent", "coroot-cluster-agent")),
        containerOf(
          "kube-state-metrics",
          "spec.clusterAgent",
          imageOf("spec.clusterAgent.?kubeStateMetrics", "kube-state-metrics"),
        ),
      ],
      volumes: [emptyDir("tmp")],
    },
  ),
};

const server: Rule[] = [
  claimsOf(`\${${HAS_SERVER}}`, "${lists.range(servers)}", "coroot-${item}", "coroot", "spec"),
  {
    when: `\${${HAS_SERVER}}`,
    restartsOn: under(
      "spec",
      `metricsRefreshInterval cacheTTL tracesTTL logsTTL profilesTTL authAnonymousRole authBootstrapAdminPassword
      authBootstrapAdminPasswordSecret grpc tls storeMetricsInClickhouse env communityEdition enterpriseEdition
      ingress.path externalPrometheus externalClickhouse postgres corootCloud disableBuiltinAlerts projects sso ai`,
    ),
    ...statefulSetOf("coroot", "coroot", "spec", "${servers}", {
      containers: [containerOf("coroot", "spec", "${serverImage}")],
    }),
  },
];

const prometheusPod = configured("prometheus", "spec.prometheus", "prometheus");
const prometheus: Rule[] = [
  claimsOf(HAS_PROMETHEUS, undefined, "prometheus", "prometheus", "spec.prometheus"),
  {
    when: HAS_PROMETHEUS,
    prune: false,
    restartsOn: under("spec.prometheus", "image retention outOfOrderTimeWindow"),
    object: workloadOf(
      "Deployment",
      "prometheus",
      "prometheus",
      "spec.prometheus",
      { strategy: { type: "Recreate" } },
      {
        ...prometheusPod,
        volumes: [
          ...prometheusPod.volumes,
          { name: "data", persistentVolumeClaim: { claimName: "data-${name}-prometheus" } },
        ],
      },
    ),
  },
];

const KEEPER = "spec.clickhouse.keeper";
const clickHouse: Rule[] = [
  claimsOf(HAS_CLICKHOUSE, "${lists.range(keepers)}", "clickhouse-keeper-${item}", "clickhouse-keeper", KEEPER),
  {
    when: HAS_CLICKHOUSE,
    restartsOn: under(KEEPER, "replicas image logLevel"),
    ...statefulSetOf(
      "clickhouse-keeper",
      "clickhouse-keeper",
      KEEPER,
      "${keepers}",
      configured("clickhouse-keeper", KEEPER, "clickhouse-keeper"),
    ),
  },
  claimsOf(
    HAS_CLICKHOUSE,
    "${lists.range(shards).map(s, lists.range(replicas).map(r, string(s) + '-' + string(r))).flatten()}",
    "clickhouse-shard-${item}",
    "clickhouse",
    "spec.clickhouse",
  ),
  {
    when: HAS_CLICKHOUSE,
    forEach: "${lists.range(shards)}",
    // Each server's configuration lists all servers and keepers.
    restartsOn: under("spec.clickhouse", "shards replicas keeper.replicas image logLevel s3"),
    ...statefulSetOf(
      "clickhouse-shard-${item}",
      "clickhouse",
      "spec.clickhouse",
      "${replicas}",
      configured("clickhouse-server", "spec.clickhouse", "clickhouse"),
    ),
  },
];

export const coroot: WrittenModel = {
  resource: { group: "coroot.com", kind: "Coroot" },
  user: "system:serviceaccount:coroot:coroot-operator",
  reads: [
    ...under(
      "spec",
      `${STORED} replicas storeMetricsInClickhouse communityEdition.image.name enterpriseEdition.image.name`,
    ),
    ...under("spec", "agentsOnly postgres externalPrometheus externalClickhouse"),
    ...under("spec.nodeAgent", `${COMMON} image.name priorityClassName update_strategy`),
    ...under("spec.clusterAgent", `${COMMON} image.name kubeStateMetrics.image.name`),
    ...under("spec.prometheus", `${STORED} image.name`),
    ...under("spec.clickhouse", `${STORED} image.name shards replicas`),
    ...under(KEEPER, `${STORED} image.name replicas`),
  ],
  ignores: under("spec", "service ingress"),
  defaults: {
    replicas: 1,
    storeMetricsInClickhouse: false,
    storage: { size: "10Gi" },
    nodeAgent: { tolerations: [] },
    clusterAgent: {},
    prometheus: { storage: { size: "10Gi" } },
    clickhouse: {
      shards: 1,
      replicas: 1,
      storage: { size: "100Gi" },
      keeper: { replicas: 3, storage: { size: "10Gi" } },
    },
  },
  variables: {
    servers: "${spec.replicas > 1 && has(spec.postgres) ? spec.replicas : 1}",
    shards: "${spec.clickhouse.shards > 0 ? spec.clickhouse.shards : 1}",
    replicas: "${spec.clickhouse.replicas > 0 ? spec.clickhouse.replicas : 1}",
    keepers: "${spec.clickhouse.keeper.replicas > 0 ? spec.clickhouse.keeper.replicas : 3}",
    community: imageOf("spec.?communityEdition", "coroot"),
    enterprise: imageOf("spec.?enterpriseEdition", "coroot-ee"),
    serverImage: "${has(spec.enterpriseEdition) ? enterprise : community}",
  },
  objects: [nodeAgent, clusterAgent, ...server, ...prometheus, ...clickHouse],
};
