// PostgreSQL clusters, as cloudnative-pg/cloudnative-pg makes them at a95a534, with the Barman Cloud plugin's sidecar.

import type { WrittenModel } from "../model.ts";
import { copied, under } from "./paths.ts";

const BARMAN = "barman-cloud.cloudnative-pg.io";
const ROLE = "cnpg.io/instanceRole";
const USER = "system:serviceaccount:cnpg-system:cnpg-manager";
const CLUSTER_LABELS = { "cnpg.io/cluster": "${name}" };

const budgetOf = (name: string, role: string, minAvailable: string | number) => ({
  apiVersion: "policy/v1",
  kind: "PodDisruptionBudget",
  metadata: { name, labels: CLUSTER_LABELS },
  spec: { minAvailable, selector: { matchLabels: { ...CLUSTER_LABELS, [ROLE]: role } } },
});

const containerOf = (name: string, image: string) => ({
  name,
  image,
  ...copied("spec", "imagePullPolicy resources"),
  securityContext: "${merge(restricted, spec.?securityContext.orValue({}))}",
});

const variables: WrittenModel["variables"] = {
  inMaintenance: "${spec.nodeMaintenanceWindow.inProgress}",
  restricted: {
    seccompProfile: "${spec.seccompProfile}",
    capabilities: { drop: ["ALL"] },
    privileged: false,
    runAsNonRoot: true,
    readOnlyRootFilesystem: true,
    allowPrivilegeEscalation: false,
  },
  postgresUser: {
    seccompProfile: "${spec.seccompProfile}",
    runAsNonRoot: true,
    runAsUser: "${spec.postgresUID}",
    runAsGroup: "${spec.postgresGID}",
    fsGroup: "${spec.postgresGID}",
  },
  ownLabels: {
    ...CLUSTER_LABELS,
    "cnpg.io/instanceName": "${pod}",
    "cnpg.io/podRole": "instance",
    "app.kubernetes.io/name": "postgresql",
    "app.kubernetes.io/instance": "${name}",
    "app.kubernetes.io/component": "database",
    "app.kubernetes.io/managed-by": "cloudnative-pg",
  },
  apart: {
    topologyKey: "${spec.affinity.topologyKey == '' ? 'kubernetes.io/hostname' : spec.affinity.topologyKey}",
    labelSelector: {
      matchExpressions: [
        { key: "cnpg.io/cluster", operator: "In", values: ["${name}"] },
        { key: "cnpg.io/podRole", operator: "In", values: ["instance"] },
      ],
    },
  },
  antiAffinity: "${spec.affinity.enablePodAntiAffinity ? spec.affinity.podAntiAffinityType : 'none'}",
  // Each volume's name in the pod, the end of its claim's name, and its storage configuration.
  disks: `\${[['pgdata', '', spec.storage]] + (has(spec.walStorage) ? [['pg-wal', '-wal', spec.walStorage]] : [])
    + spec.tablespaces.map(t, t.name.replace('_', '-').lowerAscii()).transformList(at, id,
      ['tbs-' + id, '-tbs-' + id, spec.tablespaces[at].storage])}`,
  scratch: [
    "${has(spec.ephemeralVolumeSource) ? {'name': 'scratch-data', 'ephemeral': spec.ephemeralVolumeSource} : {'name': 'scratch-data', 'emptyDir': {}}}",
    { name: "shm", emptyDir: { medium: "Memory" } },
  ],
  plugins: "${spec.plugins.filter(p, p.?enabled.orValue(true))}",
  storeNames: `\${plugins.filter(p, p.name == '${BARMAN}').map(p, p.?parameters.barmanObjectName.orValue(''))}`,
  sidecarSizes:
    "${stores.filter(s, s.name in storeNames).map(s, s.spec.?instanceSidecarConfiguration.resources.orValue({}))}",
};

const affinity = {
  nodeAffinity: "${spec.affinity.?nodeAffinity}",
  podAffinity: "${spec.affinity.?additionalPodAffinity}",
  podAntiAffinity: {
    requiredDuringSchedulingIgnoredDuringExecution: `\${(antiAffinity == 'required' ? [apart] : [])
      + spec.affinity.?additionalPodAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.orValue([])}`,
    preferredDuringSchedulingIgnoredDuringExecution: `\${(antiAffinity == 'preferred' ? [{'weight': 100, 'podAffinityTerm': apart}] : [])
      + spec.affinity.?additionalPodAntiAffinity.preferredDuringSchedulingIgnoredDuringExecution.orValue([])}`,
  },
};

export const cluster: WrittenModel = {
  resource: { group: "postgresql.cnpg.io", kind: "Cluster" },
  user: USER,
  reads: [
    ...under(
      "spec",
      `instances imageName imagePullPolicy resources schedulerName priorityClassName topologySpreadConstraints stopDelay
      inheritedMetadata enablePDB nodeMaintenanceWindow primaryUpdateStrategy primaryUpdateMethod storage walStorage
      tablespaces ephemeralVolumeSource plugins seccompProfile securityContext podSecurityContext postgresUID postgresGID
      serviceAccountName`,
    ),
    ...under(
      "spec.affinity",
      `enablePodAntiAffinity podAntiAffinityType topologyKey nodeSelector nodeAffinity tolerations additionalPodAffinity
      additionalPodAntiAffinity`,
    ),
    ...under("annotations", "cnpg.io/hibernation cnpg.io/fencedInstances cnpg.io/reconciliationLoop cnpg.io/podPatch"),
  ],
  // PostgreSQL reloads or restarts inside its pod for these, if at all.
  ignores: [
    ...under(
      "spec",
      `description minSyncReplicas maxSyncReplicas podSelectorRefs replicationSlots bootstrap replica superuserSecret
      enableSuperuserAccess certificates imagePullSecrets serviceAccountTemplate smartShutdownTimeout switchoverDelay
      failoverDelay backup monitoring externalClusters managed primaryLease`,
    ),
    ...under(
      "spec.postgresql",
      `parameters synchronous pg_hba pg_ident syncReplicaElectionConstraint shared_preload_libraries ldap promotionTimeout
      enableAlterSystem`,
    ),
    ...under("annotations", "cnpg.io/reloadedAt cnpg.io/skipEmptyWalArchiveCheck cnpg.io/skipWalArchiving"),
  ],
  defaults: {
    instances: 1,
    stopDelay: 1800,
    startDelay: 3600,
    logLevel: "info",
    postgresUID: 26,
    postgresGID: 26,
    enablePDB: true,
    primaryUpdateStrategy: "unsupervised",
    primaryUpdateMethod: "restart",
    nodeMaintenanceWindow: { inProgress: false, reusePVC: true },
    affinity: { enablePodAntiAffinity: true, podAntiAffinityType: "preferred", topologyKey: "" },
    seccompProfile: { type: "RuntimeDefault" },
    probes: { liveness: { isolationCheck: { enabled: true, connectionTimeout: 1000, requestTimeout: 1000 } } },
    resources: {},
    storage: {},
    tablespaces: [],
    plugins: [],
  },
  related: { stores: { group: "barmancloud.cnpg.io", kind: "ObjectStore" } },
  variables,
  unmodelled: [
    { when: "${annotations[?'cnpg.io/hibernation'].orValue('') == 'on'}", message: "hibernation is not simulated." },
    { when: "${annotations[?'cnpg.io/fencedInstances'].orValue('[]') != '[]'}", message: "fencing is not simulated." },
    { when: "${'cnpg.io/podPatch' in annotations}", message: "its podPatch is not applied." },
    {
      when: "${annotations[?'cnpg.io/reconciliationLoop'].orValue('') == 'disabled'}",
      message: "its operator is told to leave it alone, which is not simulated.",
    },
    {
      when: "${inMaintenance && !spec.nodeMaintenanceWindow.reusePVC}",
      message: "cloning instances during node maintenance is not simulated.",
    },
    {
      when: `\${plugins.exists(p, p.name != '${BARMAN}')}`,
      message: "it has a plugin that may change its pods.",
    },
  ],
  objects: [
    {
      when: "${spec.enablePDB && !(inMaintenance && spec.nodeMaintenanceWindow.reusePVC && spec.instances == 1)}",
      object: budgetOf("${name}-primary", "primary", 1),
    },
    {
      when: "${spec.enablePDB && !(inMaintenance && spec.nodeMaintenanceWindow.reusePVC) && spec.instances >= 3}",
      object: budgetOf("${name}", "replica", "${spec.instances - 2}"),
    },
  ],
  pods: {
    namePrefix: "${name}-",
    firstOrdinal: 1,
    replicas: "${spec.instances}",
    startsInOrder: true,
    primary: {
      labels: { [ROLE]: "primary", role: "primary" },
      replicaLabels: { [ROLE]: "replica", role: "replica" },
      onUpdate: "${spec.primaryUpdateStrategy == 'supervised' ? 'wait' : spec.primaryUpdateMethod}",
    },
    restartsOn: [
      ...under(
        "spec",
        `imageCatalogRef env envFrom projectedVolumeTemplate ephemeralVolumesSizeLimit probes startDelay
        livenessProbeTimeout logLevel postgresql.extensions`,
      ),
      "annotations.kubectl.kubernetes.io/restartedAt",
    ],
    claims: `\${disks.map(d, {
      'metadata': {'name': pod + d[1], 'labels': {'cnpg.io/cluster': name, 'cnpg.io/instanceName': pod}},
      'spec': merge(merge({'accessModes': ['ReadWriteOnce']}, d[2].?pvcTemplate.orValue({})), {
        ?'storageClassName': d[2].?storageClass,
        'resources': {'requests': {?'storage': d[2].?size}}})})}`,
    template: {
      metadata: {
        labels: "${merge(spec.?inheritedMetadata.labels.orValue({}), ownLabels)}",
        annotations: "${spec.?inheritedMetadata.annotations}",
      },
      spec: {
        ...copied("spec", "schedulerName priorityClassName topologySpreadConstraints"),
        ...copied("spec.affinity", "nodeSelector tolerations"),
        affinity,
        serviceAccountName: "${spec.?serviceAccountName.orValue(name)}",
        terminationGracePeriodSeconds: "${spec.stopDelay}",
        securityContext: "${merge(postgresUser, spec.?podSecurityContext.orValue({}))}",
        initContainers: [
          containerOf("bootstrap-controller", "ghcr.io/cloudnative-pg/cloudnative-pg:current"),
          {
            $if: "${size(storeNames) > 0}",
            name: "plugin-barman-cloud",
            image: "ghcr.io/cloudnative-pg/plugin-barman-cloud-sidecar:current",
            restartPolicy: "Always",
            resources: "${sidecarSizes[?0]}",
            securityContext: "${restricted}",
          },
        ],
        containers: [
          containerOf("postgres", "${spec.?imageName.orValue('ghcr.io/cloudnative-pg/postgresql:current')}"),
        ],
        volumes: "${disks.map(d, {'name': d[0], 'persistentVolumeClaim': {'claimName': pod + d[1]}}) + scratch}",
      },
    },
  },
};

/** It makes nothing, but sizes the sidecar of the clusters that name it. */
export const objectStore: WrittenModel = {
  resource: { group: "barmancloud.cnpg.io", kind: "ObjectStore" },
  reads: ["spec.instanceSidecarConfiguration.resources"],
  ignores: [
    ...under("spec", "configuration retentionPolicy"),
    ...under(
      "spec.instanceSidecarConfiguration",
      "env retentionPolicyIntervalSeconds logLevel additionalContainerArgs",
    ),
  ],
};
