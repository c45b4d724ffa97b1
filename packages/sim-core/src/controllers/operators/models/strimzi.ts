// Kafka's node pools, as strimzi/strimzi-kafka-operator makes them at 8541da1. Each pool numbers its pods from 0.

import type { WrittenModel } from "../model.ts";
import { copied, under } from "./paths.ts";

const GROUP = "kafka.strimzi.io";
const USER = "system:serviceaccount:kafka:strimzi-cluster-operator";
const POD_FIELDS = `tolerations topologySpreadConstraints priorityClassName schedulerName securityContext imagePullSecrets
  terminationGracePeriodSeconds hostUsers`;
const PER_POD = "podSet perPodService perPodRoute perPodIngress";
const IS_PAUSED = {
  when: "${annotations[?'strimzi.io/pause-reconciliation'].orValue('') == 'true'}",
  message: "it is paused, which is not simulated.",
};

const labelsOf = (cluster: string, component: string) => ({
  "strimzi.io/kind": "Kafka",
  "strimzi.io/cluster": cluster,
  "strimzi.io/name": `${cluster}-${component}`,
});

const podLabelsOf = (cluster: string, component: string) => ({
  ...labelsOf(cluster, component),
  "strimzi.io/component-type": component,
  "app.kubernetes.io/name": component,
  "app.kubernetes.io/instance": cluster,
  "app.kubernetes.io/part-of": `strimzi-${cluster}`,
  "app.kubernetes.io/managed-by": "strimzi-cluster-operator",
});

const kafkaContainer = (name: string, template: string) => ({
  name,
  image: "${kafka.?image.orValue('quay.io/strimzi/kafka:current-kafka-' + kafka.?version.orValue('current'))}",
  resources: "${spec.?resources.or(kafka.?resources)}",
  securityContext: `\${template.?${template}.securityContext}`,
});

export const nodePool: WrittenModel = {
  resource: { group: GROUP, kind: "KafkaNodePool" },
  user: USER,
  reads: [
    ...under("spec", "replicas roles resources storage"),
    ...under("spec.template", "pod persistentVolumeClaim kafkaContainer.securityContext initContainer.securityContext"),
  ],
  ignores: [
    ...under("spec.template", PER_POD),
    ...under("annotations", "strimzi.io/next-node-ids strimzi.io/remove-node-ids"),
  ],
  defaults: { roles: [], storage: { type: "ephemeral" }, template: {} },
  related: { kafkas: { group: GROUP, kind: "Kafka" } },
  variables: {
    cluster: "${labels[?'strimzi.io/cluster'].orValue('kafka')}",
    ours: "${kafkas.filter(k, k.name == cluster)}",
    kafka: "${ours[?0].spec.kafka.orValue({})}",
    // Each part of the pool's template takes the place of the cluster's.
    template:
      "${merge(kafka.?template.orValue({}).transformMap(part, value, !(part in spec.template), value), spec.template)}",
    isBroker: "${'broker' in spec.roles}",
    hasRack: "${isBroker && kafka.?rack.topologyKey.hasValue()}",
    inRack: [{ $if: "${hasRack}", key: "${kafka.rack.topologyKey}", operator: "Exists" }],
    nodeTerms:
      "${template.?pod.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms.orValue([{}])}",
    rackAffinity: {
      nodeAffinity: {
        $if: "${hasRack}",
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms:
            "${nodeTerms.map(t, merge(t, {'matchExpressions': t.?matchExpressions.orValue([]) + inRack}))}",
        },
      },
    },
    // Each volume's name, and its storage configuration.
    disks:
      "${spec.storage.type == 'jbod' ? spec.storage.volumes.map(v, ['data-' + string(v.id), v]) : [['data', spec.storage]]}",
    ownLabels: {
      ...podLabelsOf("${cluster}", "kafka"),
      "strimzi.io/pool-name": "${name}",
      "strimzi.io/pod-name": "${pod}",
      "strimzi.io/controller": "strimzipodset",
      "strimzi.io/controller-name": "${cluster}-${name}",
      "strimzi.io/broker-role": "${string(isBroker)}",
      "strimzi.io/controller-role": "${string('controller' in spec.roles)}",
    },
  },
  unmodelled: [
    { when: "${size(ours) == 0}", message: "the input lacks the Kafka that its strimzi.io/cluster label names." },
    {
      when: "${ours.exists(k, k.annotations[?'strimzi.io/pause-reconciliation'].orValue('') == 'true')}",
      message: "its Kafka is paused, which is not simulated.",
    },
  ],
  pods: {
    owner: { apiVersion: "core.strimzi.io/v1", kind: "StrimziPodSet", name: "${cluster}-${name}" },
    namePrefix: "${cluster}-${name}-",
    replicas: "${spec.replicas}",
    restartsOn: under("spec", "roles jvmOptions template.pod template.kafkaContainer template.initContainer"),
    claims: `\${disks.filter(d, d[1].type == 'persistent-claim').map(d, {
      'metadata': merge(template.?persistentVolumeClaim.metadata.orValue({}), {
        'name': d[0] + '-' + pod, 'ownerReferences': d[1].?deleteClaim.orValue(false) ? null : []}),
      'spec': {
        'accessModes': ['ReadWriteOnce'], 'resources': {'requests': {'storage': d[1].size}},
        ?'storageClassName': d[1][?'class'], ?'selector': d[1].?selector.optMap(s, {'matchLabels': s})}})}`,
    template: {
      metadata: {
        labels: "${merge(ownLabels, template.?pod.metadata.labels.orValue({}))}",
        annotations:
          "${merge(template.?pod.metadata.annotations.orValue({}), {?'simsched/kafka-settings': ours[?0].digest})}",
      },
      spec: {
        ...copied("template.?pod", POD_FIELDS),
        serviceAccountName: "${cluster}-kafka",
        affinity: "${merge(template.?pod.affinity.orValue({}), rackAffinity)}",
        initContainers: [{ $if: "${hasRack}", ...kafkaContainer("kafka-init", "initContainer") }],
        containers: [kafkaContainer("kafka", "kafkaContainer")],
        volumes: `\${disks.map(d, d[1].type == 'persistent-claim'
          ? {'name': d[0], 'persistentVolumeClaim': {'claimName': d[0] + '-' + pod}} : {'name': d[0], 'emptyDir': {}})
          + [{'name': 'strimzi-tmp', 'emptyDir': {'medium': 'Memory'}}] + template.?pod.volumes.orValue([])}`,
      },
    },
  },
};

const entityOperator = (name: string, field: string) => ({
  $if: `\${has(spec.entityOperator.${field})}`,
  name,
  image: "quay.io/strimzi/operator:current",
  resources: `\${spec.entityOperator.${field}.?resources}`,
});

/** Its pools make the brokers. It gives them a budget and a template, and runs the entity operator. */
export const kafka: WrittenModel = {
  resource: { group: GROUP, kind: "Kafka" },
  user: USER,
  reads: [
    ...under("spec.kafka", "version image rack resources replicas"),
    ...under(
      "spec.kafka.template",
      "pod persistentVolumeClaim podDisruptionBudget kafkaContainer.securityContext initContainer.securityContext",
    ),
    ...under("spec.entityOperator", "topicOperator.resources userOperator.resources template.pod"),
    "annotations.strimzi.io/pause-reconciliation",
  ],
  ignores: [
    ...under("spec", "maintenanceTimeWindows clusterCa clientsCa"),
    ...under("spec.kafka", "metadataVersion logging"),
    ...under(
      "spec.kafka.template",
      `${PER_POD} bootstrapService brokersService externalBootstrapService externalBootstrapRoute externalBootstrapIngress
      clusterCaCert serviceAccount jmxSecret clusterRoleBinding`,
    ),
    ...under("annotations", "strimzi.io/node-pools strimzi.io/kraft"),
  ],
  // Kafka takes some settings without a restart. Here any of them rolls the brokers.
  digests: under(
    "spec.kafka",
    `config listeners authorization jvmOptions jmxOptions metricsConfig livenessProbe readinessProbe tieredStorage quotas
    brokerRackInitImage template.pod template.kafkaContainer template.initContainer`,
  ),
  defaults: { kafka: {} },
  related: { allPools: { group: GROUP, kind: "KafkaNodePool" } },
  variables: {
    pools: "${allPools.filter(p, p.labels[?'strimzi.io/cluster'].orValue('') == name)}",
    mustStay:
      "${pools.map(p, p.spec.replicas).sum() - spec.kafka.?template.podDisruptionBudget.maxUnavailable.orValue(1)}",
    entityLabels: podLabelsOf("${name}", "entity-operator"),
  },
  unmodelled: [IS_PAUSED, { when: "${size(pools) == 0}", message: "the input has no node pool of it." }],
  objects: [
    {
      when: "${size(pools) > 0}",
      object: {
        apiVersion: "policy/v1",
        kind: "PodDisruptionBudget",
        metadata: { name: "${name}-kafka" },
        spec: {
          minAvailable: "${mustStay > 0 ? mustStay : 0}",
          selector: { matchLabels: labelsOf("${name}", "kafka") },
        },
      },
    },
    {
      when: "${spec.?entityOperator.topicOperator.hasValue() || spec.?entityOperator.userOperator.hasValue()}",
      restartsOn: ["spec.entityOperator"],
      object: {
        apiVersion: "apps/v1",
        kind: "Deployment",
        metadata: { name: "${name}-entity-operator" },
        spec: {
          strategy: { type: "Recreate" },
          selector: { matchLabels: labelsOf("${name}", "entity-operator") },
          template: {
            metadata: {
              labels: "${merge(entityLabels, spec.entityOperator.?template.pod.metadata.labels.orValue({}))}",
            },
            spec: {
              ...copied("spec.entityOperator.?template.pod", `${POD_FIELDS} affinity`),
              containers: [
                entityOperator("topic-operator", "topicOperator"),
                entityOperator("user-operator", "userOperator"),
              ],
            },
          },
        },
      },
    },
  ],
};
