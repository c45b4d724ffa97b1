// Operators' resources: what simsched's models of them read. Their other fields hold addresses, passwords and
// configuration, and have no rule here.

import { isMap } from "@simsched/core/internal";
import { annotations, conditions, labels, resources, selector, templateMetadata } from "./common.ts";
import { affinity, podAffinity, podSpec, podTemplate, securityContext } from "./pod.ts";
import { allOf, type FieldFilter, fields, key, name, presence } from "./rules.ts";
import { claimSpec } from "./storage.ts";

/** A map that has some of a pod's fields, and those given. */
const podFieldsAnd = (plain: string, others: Record<string, FieldFilter>): FieldFilter => {
  const own = fields(plain, others);
  return (value, trimming) =>
    isMap(value) ? { ...(podSpec(value, trimming) as object), ...(own(value, trimming) as object) } : undefined;
};

const claimTemplate = fields("", { metadata: templateMetadata, spec: claimSpec });
const ephemeral = fields("", { volumeClaimTemplate: claimTemplate });

const monitoring = podFieldsAnd(
  `replicas shards paused minReadySeconds podManagementPolicy updateStrategy persistentVolumeClaimRetentionPolicy
  imagePullPolicy listenLocal logLevel logFormat retention retentionSize evaluationInterval`,
  {
    ...allOf(name, "image version serviceName portName secrets configMaps"),
    podMetadata: templateMetadata,
    storage: fields("", { emptyDir: fields("medium sizeLimit"), ephemeral, volumeClaimTemplate: claimTemplate }),
    thanos: fields("", { ...allOf(name, "image version"), resources }),
    shardingStrategy: fields("mode", { topology: fields("", { values: name }) }),
    shardRetentionPolicy: fields("whenScaled"),
  },
);

const image = fields("", { name });
const COROOT_PART = {
  image,
  podAnnotations: annotations,
  storage: fields("size reclaimPolicy", { className: name, annotations }),
};
const coroot = podFieldsAnd("replicas storeMetricsInClickhouse", {
  ...COROOT_PART,
  ...allOf(presence, "agentsOnly postgres externalPrometheus externalClickhouse"),
  ...allOf(fields("", { image }), "communityEdition enterpriseEdition"),
  nodeAgent: podFieldsAnd("update_strategy", COROOT_PART),
  clusterAgent: podFieldsAnd("", { ...COROOT_PART, kubeStateMetrics: fields("", { image }) }),
  prometheus: podFieldsAnd("retention", COROOT_PART),
  clickhouse: podFieldsAnd("shards replicas", { ...COROOT_PART, keeper: podFieldsAnd("replicas", COROOT_PART) }),
});

const postgresStorage = fields("size", { storageClass: name, pvcTemplate: claimSpec });
const postgres = podFieldsAnd(
  `instances imagePullPolicy stopDelay startDelay logLevel enablePDB nodeMaintenanceWindow primaryUpdateStrategy
  primaryUpdateMethod postgresUID postgresGID`,
  {
    ...allOf(postgresStorage, "storage walStorage"),
    imageName: name,
    inheritedMetadata: templateMetadata,
    tablespaces: fields("", { name, storage: postgresStorage }),
    ephemeralVolumeSource: ephemeral,
    plugins: fields("enabled", { name, parameters: fields("", { barmanObjectName: name }) }),
    seccompProfile: fields("type", { localhostProfile: name }),
    podSecurityContext: securityContext,
    affinity: (value, trimming) => ({
      ...(affinity(value, trimming) as object),
      ...(postgresAffinity(value, trimming) as object),
    }),
  },
);
const postgresAffinity = podFieldsAnd("enablePodAntiAffinity podAntiAffinityType", {
  topologyKey: key,
  ...allOf(podAffinity, "additionalPodAffinity additionalPodAntiAffinity"),
});

const strimziTemplate = fields("", {
  pod: podFieldsAnd("", { metadata: templateMetadata }),
  persistentVolumeClaim: fields("", { metadata: templateMetadata }),
  podDisruptionBudget: fields("maxUnavailable"),
  ...allOf(fields("", { securityContext }), "kafkaContainer initContainer"),
});
const KAFKA_VOLUME = { class: name, selector: labels };
const kafkaStorage = fields("type size deleteClaim", {
  ...KAFKA_VOLUME,
  volumes: fields("id type size deleteClaim", KAFKA_VOLUME),
});
const kafka = fields("", {
  kafka: fields("", {
    ...allOf(name, "version image"),
    resources,
    rack: fields("", { topologyKey: key }),
    template: strimziTemplate,
  }),
  entityOperator: fields("", {
    ...allOf(fields("", { resources }), "topicOperator userOperator"),
    template: strimziTemplate,
  }),
});

/** By API group and kind, what is kept of the spec. */
export const OPERATOR_SPECS: Record<string, Record<string, FieldFilter>> = {
  "monitoring.coreos.com": allOf(monitoring, "Prometheus Alertmanager ThanosRuler"),
  "coroot.com": { Coroot: coroot },
  "postgresql.cnpg.io": { Cluster: postgres },
  "barmancloud.cnpg.io": { ObjectStore: fields("", { instanceSidecarConfiguration: fields("", { resources }) }) },
  "kafka.strimzi.io": {
    Kafka: kafka,
    KafkaNodePool: fields("replicas roles", { resources, storage: kafkaStorage, template: strimziTemplate }),
  },
};

const BOUNDS = "maxUnavailable scaleDownDelaySeconds antiAffinity";
const rolloutStrategy = fields("", {
  canary: fields(`${BOUNDS} maxSurge dynamicStableScale minPodsPerReplicaSet`, {
    ...allOf(name, "canaryService stableService"),
    ...allOf(templateMetadata, "canaryMetadata stableMetadata"),
    analysis: presence,
    trafficRouting: fields("maxTrafficWeight"),
    steps: fields("setWeight setCanaryScale pause", allOf(presence, "analysis experiment plugin")),
  }),
  blueGreen: fields(`${BOUNDS} previewReplicaCount autoPromotionEnabled autoPromotionSeconds`, {
    ...allOf(name, "activeService previewService"),
    ...allOf(templateMetadata, "previewMetadata activeMetadata"),
    ...allOf(presence, "prePromotionAnalysis postPromotionAnalysis"),
  }),
});

export const ROLLOUT_BODY = {
  spec: fields("replicas minReadySeconds revisionHistoryLimit paused restartAt", {
    selector,
    template: podTemplate,
    workloadRef: fields("apiVersion kind scaleDown", { name }),
    strategy: rolloutStrategy,
  }),
  status: fields(
    "observedGeneration replicas updatedReplicas readyReplicas availableReplicas currentStepIndex abort promoteFull",
    { ...allOf(name, "currentPodHash stableRS"), pauseConditions: fields("startTime"), conditions },
  ),
};
