// Prometheus, Alertmanager and ThanosRuler, as prometheus-operator/prometheus-operator makes them at 6adcebc.

import type { WrittenModel } from "../model.ts";
import { copied, under } from "./paths.ts";

const POD_FIELDS = `nodeSelector affinity tolerations schedulerName priorityClassName serviceAccountName securityContext
  imagePullSecrets hostUsers terminationGracePeriodSeconds`;
const READS = `${POD_FIELDS} topologySpreadConstraints replicas paused image version imagePullPolicy resources podMetadata
  containers initContainers volumes storage persistentVolumeClaimRetentionPolicy minReadySeconds podManagementPolicy
  updateStrategy serviceName listenLocal`;
const SERVER_READS = "secrets configMaps hostNetwork automountServiceAccountToken";
const RESTARTS_ON = `logLevel logFormat retention volumeMounts routePrefix dnsPolicy dnsConfig enableServiceLinks portName
  hostAliases additionalArgs web enableFeatures`;

const HARDENED = { readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } };
/** The operator's flags can set others. */
const RELOADER_SIZE = { cpu: "10m", memory: "50Mi" };

const reloader = (name: string) => ({
  name,
  image: "quay.io/prometheus-operator/prometheus-config-reloader:current",
  resources: { requests: RELOADER_SIZE, limits: RELOADER_SIZE },
  securityContext: HARDENED,
});

const imageOf = (part: string, base: string) =>
  `\${${part}.?image.orValue('quay.io/${base}:' + ${part}.?version.orValue('current'))}`;

/** With `hostNetwork`, these keep two pods off one node. */
const webPort = (containerPort: number) => ({ $if: "${!spec.listenLocal}", name: "web", containerPort });

const server = (name: string, base: string, ports: unknown[]) => ({
  name,
  image: imageOf("spec", base),
  ...copied("spec", "imagePullPolicy resources"),
  ports,
  securityContext: HARDENED,
});

const selectorOf = (app: string) => ({
  "app.kubernetes.io/managed-by": "prometheus-operator",
  "app.kubernetes.io/name": app,
  "app.kubernetes.io/instance": "${name}",
  [app]: "${name}",
});

const DEFAULTS = {
  replicas: 1,
  paused: false,
  listenLocal: false,
  portName: "web",
  podManagementPolicy: "Parallel",
  terminationGracePeriodSeconds: 120,
  resources: {},
  containers: [],
  initContainers: [],
  volumes: [],
  topologySpreadConstraints: [],
};

interface Kind {
  kind: string;
  app: string;
  /** The end of the data volume's name. */
  data: string;
  reads: string;
  restartsOn: string;
  ignores: string;
  defaults: Record<string, unknown>;
  /** `selector`, `ownContainers` and `ownInitContainers`, and whatever `pod` needs. */
  variables: Record<string, unknown>;
  pod?: Record<string, unknown>;
  shards?: { forEach: string; name: string };
  unmodelled?: WrittenModel["unmodelled"];
}

/** `secrets` and `configMaps` become volumes, without which a pod does not start. */
const SERVER_POD = {
  ...copied("spec", "hostNetwork automountServiceAccountToken"),
  volumes: `\${dataVolumes + spec.volumes
    + spec.?secrets.orValue([]).transformList(at, s, {'name': 'secret-' + string(at), 'secret': {'secretName': s}})
    + spec.?configMaps.orValue([]).transformList(at, c, {'name': 'configmap-' + string(at), 'configMap': {'name': c}})}`,
};

function modelOf({ kind, app, data, shards, ...own }: Kind): WrittenModel {
  const template = {
    metadata: {
      labels: "${merge(spec.?podMetadata.labels.orValue({}), selector)}",
      annotations: "${spec.?podMetadata.annotations}",
    },
    spec: {
      ...copied("spec", `${POD_FIELDS} topologySpreadConstraints`),
      initContainers: "${merge(ownInitContainers, spec.initContainers)}",
      containers: "${merge(ownContainers, spec.containers)}",
      volumes: "${dataVolumes + spec.volumes}",
      ...own.pod,
    },
  };
  const claim = {
    $if: "${isClaimed}",
    metadata: {
      ...copied("spec.storage.?volumeClaimTemplate.metadata", "labels annotations"),
      name: "${spec.storage.?volumeClaimTemplate.metadata.name.orValue(dataName)}",
    },
    spec: "${merge({'accessModes': ['ReadWriteOnce']}, spec.storage.?volumeClaimTemplate.spec.orValue({}))}",
  };
  return {
    resource: { group: "monitoring.coreos.com", kind },
    user: "system:serviceaccount:monitoring:prometheus-operator",
    reads: under("spec", `${READS} ${own.reads}`),
    ignores: under("spec", own.ignores),
    defaults: { ...DEFAULTS, ...own.defaults },
    variables: {
      dataName: `${app}-\${name}-${data}`,
      isClaimed: "${has(spec.storage) && !has(spec.storage.emptyDir) && !has(spec.storage.ephemeral)}",
      isEphemeral: "${has(spec.storage) && !has(spec.storage.emptyDir) && has(spec.storage.ephemeral)}",
      dataVolumes: [
        { $if: "${isEphemeral}", name: "${dataName}", ephemeral: "${spec.storage.ephemeral}" },
        {
          $if: "${!isEphemeral && !isClaimed}",
          name: "${dataName}",
          emptyDir: "${spec.?storage.emptyDir.orValue({})}",
        },
      ],
      ...own.variables,
    },
    unmodelled: [
      { when: "${spec.paused}", message: "it is paused, which is not simulated." },
      ...(own.unmodelled ?? []),
    ],
    objects: [
      {
        forEach: shards?.forEach,
        restartsOn: under("spec", `${RESTARTS_ON} ${own.restartsOn}`),
        recreatesOn: under("spec", "volumeClaimTemplates podManagementPolicy selector serviceName"),
        object: {
          apiVersion: "apps/v1",
          kind: "StatefulSet",
          metadata: { name: shards?.name ?? `${app}-\${name}`, labels: "${merge(labels, selector)}" },
          spec: {
            ...copied(
              "spec",
              "minReadySeconds podManagementPolicy updateStrategy persistentVolumeClaimRetentionPolicy",
            ),
            replicas: "${spec.replicas < 0 ? 1 : spec.replicas}",
            serviceName: `\${spec.?serviceName.orValue('${app}-operated')}`,
            selector: { matchLabels: "${selector}" },
            template,
            volumeClaimTemplates: [claim],
          },
        },
      },
    ],
  };
}

export const prometheus = modelOf({
  kind: "Prometheus",
  app: "prometheus",
  data: "db",
  reads: `${SERVER_READS} shards shardingStrategy shardRetentionPolicy thanos.image thanos.version thanos.resources`,
  restartsOn: `baseImage tag sha externalUrl retentionSize disableCompaction rules query thanos queryLogFile
    allowOverlappingBlocks enableAdminAPI enableRemoteWriteReceiver enableOTLPReceiver remoteWriteReceiverMessageVersions
    walCompression reloadStrategy maximumStartupDurationSeconds scrapeFailureLogFile`,
  // These reach the running server through its configuration file.
  ignores: `serviceMonitorSelector serviceMonitorNamespaceSelector podMonitorSelector podMonitorNamespaceSelector
    probeSelector probeNamespaceSelector scrapeConfigSelector scrapeConfigNamespaceSelector ruleSelector
    ruleNamespaceSelector replicaExternalLabelName prometheusExternalLabelName scrapeInterval scrapeTimeout
    scrapeProtocols externalLabels remoteWrite remoteRead otlp additionalScrapeConfigs apiserverConfig
    arbitraryFSAccessThroughSMs overrideHonorLabels overrideHonorTimestamps ignoreNamespaceSelectors
    enforcedNamespaceLabel enforcedSampleLimit enforcedTargetLimit enforcedLabelLimit enforcedLabelNameLengthLimit
    enforcedLabelValueLengthLimit enforcedKeepDroppedTargets enforcedBodySizeLimit nameValidationScheme
    nameEscapingScheme convertClassicHistogramsToNHCB scrapeNativeHistograms scrapeClassicHistograms
    excludedFromEnforcement podTargetLabels tracingConfig bodySizeLimit sampleLimit targetLimit labelLimit
    labelNameLengthLimit labelValueLengthLimit keepDroppedTargets scrapeClasses serviceDiscoveryRole tsdb runtime
    prometheusRulesExcludedFromEnforce alerting additionalAlertRelabelConfigs additionalAlertManagerConfigs exemplars
    evaluationInterval ruleQueryOffset`,
  defaults: { shards: 1, terminationGracePeriodSeconds: 600 },
  shards: {
    forEach: "${lists.range(spec.shards > 1 ? spec.shards : 1)}",
    name: "prometheus-${name}${item == 0 ? '' : '-shard-' + string(item)}",
  },
  variables: {
    everyShard: { ...selectorOf("prometheus"), "operator.prometheus.io/name": "${name}" },
    selector: "${merge(everyShard, {'operator.prometheus.io/shard': string(item)})}",
    zones:
      "${spec.?shardingStrategy.mode.orValue('') == 'Topology' ? spec.shardingStrategy.?topology.values.orValue([]) : []}",
    ownInitContainers: [reloader("init-config-reloader")],
    ownContainers: [
      server("prometheus", "prometheus/prometheus", [webPort(9090)]),
      reloader("config-reloader"),
      {
        $if: "${has(spec.thanos)}",
        name: "thanos-sidecar",
        image: imageOf("spec.thanos", "thanos/thanos"),
        resources: "${spec.thanos.?resources}",
        securityContext: HARDENED,
      },
    ],
  },
  pod: {
    ...SERVER_POD,
    nodeSelector: `\${size(zones) == 0 ? spec.?nodeSelector
      : merge(spec.?nodeSelector.orValue({}), {'topology.kubernetes.io/zone': zones[item % size(zones)]})}`,
    topologySpreadConstraints: `\${spec.topologySpreadConstraints.map(c, !has(c.additionalLabelSelectors) ? c : merge(
      c.transformMap(key, value, key != 'additionalLabelSelectors', value),
      {'labelSelector': {'matchLabels': c.additionalLabelSelectors == 'OnShard' ? selector : everyShard}}))}`,
  },
  unmodelled: [
    {
      when: "${spec.?shardRetentionPolicy.whenScaled.orValue('Delete') == 'Retain'}",
      message: "keeping shards that it no longer needs is not simulated.",
    },
  ],
});

export const alertmanager = modelOf({
  kind: "Alertmanager",
  app: "alertmanager",
  data: "db",
  reads: SERVER_READS,
  // A lone Alertmanager does not listen for peers, and each of several lists them all.
  restartsOn: `replicas baseImage tag sha externalUrl additionalPeers clusterAdvertiseAddress clusterGossipInterval
    clusterLabel clusterPushpullInterval clusterPeerTimeout clusterTLS forceEnableClusterMode limits
    alertmanagerConfiguration.templates`,
  ignores: `configSecret alertmanagerConfigSelector alertmanagerConfigNamespaceSelector alertmanagerConfigMatcherStrategy
    alertmanagerConfiguration`,
  defaults: { retention: "120h" },
  variables: {
    selector: selectorOf("alertmanager"),
    ownInitContainers: [reloader("init-config-reloader")],
    ownContainers: [
      server("alertmanager", "prometheus/alertmanager", [webPort(9093), { name: "mesh-tcp", containerPort: 9094 }]),
      reloader("config-reloader"),
    ],
  },
  pod: SERVER_POD,
});

export const thanosRuler = modelOf({
  kind: "ThanosRuler",
  app: "thanos-ruler",
  data: "data",
  reads: "",
  restartsOn: `objectStorageConfig objectStorageConfigFile queryEndpoints queryConfig alertmanagersUrl alertmanagersConfig
    evaluationInterval resendDelay ruleOutageTolerance ruleQueryOffset ruleConcurrentEval ruleGracePeriod tracingConfig
    tracingConfigFile labels alertDropLabels externalPrefix grpcServerTlsConfig alertQueryUrl alertRelabelConfigs
    alertRelabelConfigFile remoteWrite`,
  ignores:
    "ruleSelector ruleNamespaceSelector enforcedNamespaceLabel excludedFromEnforcement prometheusRulesExcludedFromEnforce",
  defaults: { retention: "24h", evaluationInterval: "15s" },
  variables: {
    ownLabels: selectorOf("thanos-ruler"),
    // Unlike the others, it selects by the user's labels too.
    selector: "${merge(spec.?podMetadata.labels.orValue({}), ownLabels)}",
    ownInitContainers: [],
    ownContainers: [server("thanos-ruler", "thanos/thanos", [webPort(10902)]), reloader("config-reloader")],
  },
});
