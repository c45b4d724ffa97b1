// What is kept of each kind, besides its metadata.
import {
  controllerOf,
  groupOf,
  isGatekeeperPolicy,
  isPod,
  type JsonMap,
  KNOWN_KINDS,
  type KubeObject,
  WORKLOAD_KINDS,
} from "@simsched/core/internal";
import { horizontalSpec, scaledObjectSpec, verticalSpec, verticalStatus } from "./autoscalers.ts";
import {
  apiGroup,
  conditions,
  labels,
  metadata,
  quantities,
  selector,
  templateMetadata,
  tolerations,
} from "./common.ts";
import { DEVICE_BODIES } from "./devices.ts";
import { KARPENTER_BODIES } from "./karpenter.ts";
import { OPERATOR_SPECS, ROLLOUT_BODY } from "./operators.ts";
import { leanPodSpec, podSpec, podStatus, podTemplate } from "./pod.ts";
import { allOf, asIs, type FieldFilter, fields, key, name, type Trimming, text, unlessAnonymous } from "./rules.ts";
import { allowedTopologies, claimSpec, claimStatus, volumeSpec } from "./storage.ts";

const workloadSpec = fields(
  `replicas minReadySeconds revisionHistoryLimit strategy updateStrategy paused progressDeadlineSeconds ordinals
  podManagementPolicy persistentVolumeClaimRetentionPolicy`,
  {
    selector,
    template: podTemplate,
    serviceName: name,
    volumeClaimTemplates: fields("apiVersion kind", {
      metadata: templateMetadata,
      spec: claimSpec,
      status: claimStatus,
    }),
  },
);
const workloadStatus = fields(
  `observedGeneration replicas readyReplicas availableReplicas updatedReplicas unavailableReplicas currentReplicas
  collisionCount desiredNumberScheduled currentNumberScheduled updatedNumberScheduled numberReady numberAvailable
  numberUnavailable numberMisscheduled`,
  { conditions, ...allOf(name, "currentRevision updateRevision") },
);
const workload = { spec: workloadSpec, status: workloadStatus };

const jobSpec = fields(
  `parallelism completions completionMode backoffLimit backoffLimitPerIndex maxFailedIndexes activeDeadlineSeconds
  ttlSecondsAfterFinished suspend manualSelector podReplacementPolicy successPolicy`,
  {
    selector,
    template: podTemplate,
    managedBy: key,
    podFailurePolicy: fields("", {
      rules: fields("action onPodConditions", { onExitCodes: fields("operator values", { containerName: name }) }),
    }),
  },
);

const KNOWN_RESOURCES = new Set(["*", ...KNOWN_KINDS.map(({ plural }) => plural)]);
/** A subresource, as in `pods/eviction`, is Kubernetes' word too. */
const resource = text((value, trimming) => (KNOWN_RESOURCES.has(value.split("/")[0]!) ? value : trimming.name(value)));

const webhooks = fields("failurePolicy timeoutSeconds matchPolicy reinvocationPolicy", {
  name,
  ...allOf(selector, "namespaceSelector objectSelector"),
  rules: fields("operations scope apiVersions", { apiGroups: apiGroup, resources: resource }),
  matchConditions: fields("", { name }),
  clientConfig: fields("", { service: fields("", allOf(name, "name namespace")) }),
});
const binding = allOf(unlessAnonymous, "subjects roleRef");

const BODIES: Record<string, Record<string, FieldFilter>> = {
  Pod: { spec: podSpec, status: podStatus },
  Node: {
    spec: fields("unschedulable", { taints: fields("effect timeAdded", { key, value: name }) }),
    status: fields("", {
      ...allOf(quantities, "capacity allocatable"),
      conditions,
      images: fields("sizeBytes", { names: name }),
    }),
  },
  Namespace: { status: fields("phase") },
  Service: { spec: fields("type", { selector: labels }) },
  ReplicationController: {
    spec: fields("replicas", { selector: labels, template: podTemplate }),
    status: workloadStatus,
  },
  Deployment: workload,
  ReplicaSet: workload,
  StatefulSet: workload,
  DaemonSet: workload,
  ControllerRevision: { revision: asIs, data: fields("", { spec: fields("", { template: podTemplate }) }) },
  Job: {
    spec: jobSpec,
    status: fields(
      "active ready terminating succeeded failed startTime completionTime completedIndexes failedIndexes",
      {
        conditions,
      },
    ),
  },
  CronJob: {
    spec: fields(
      "schedule timeZone concurrencyPolicy startingDeadlineSeconds suspend successfulJobsHistoryLimit failedJobsHistoryLimit",
      { jobTemplate: fields("", { metadata: templateMetadata, spec: jobSpec }) },
    ),
    status: fields("lastScheduleTime lastSuccessfulTime"),
  },
  PodDisruptionBudget: {
    spec: fields("minAvailable maxUnavailable unhealthyPodEvictionPolicy", { selector }),
    status: fields("expectedPods currentHealthy desiredHealthy disruptionsAllowed", { conditions }),
  },
  LimitRange: {
    spec: fields("", {
      limits: fields("type", allOf(quantities, "min max default defaultRequest maxLimitRequestRatio")),
    }),
  },
  ResourceQuota: {
    spec: fields("scopes", {
      hard: quantities,
      scopeSelector: fields("", { matchExpressions: fields("scopeName operator", { values: name }) }),
    }),
    status: fields("", allOf(quantities, "hard used")),
  },
  PriorityClass: allOf(asIs, "value globalDefault preemptionPolicy"),
  RuntimeClass: {
    handler: name,
    overhead: fields("", { podFixed: quantities }),
    scheduling: fields("", { nodeSelector: labels, tolerations }),
  },
  PersistentVolumeClaim: { spec: claimSpec, status: claimStatus },
  PersistentVolume: { spec: volumeSpec, status: fields("phase") },
  StorageClass: {
    ...allOf(asIs, "volumeBindingMode reclaimPolicy allowVolumeExpansion"),
    provisioner: name,
    allowedTopologies,
  },
  CSINode: { spec: fields("", { drivers: fields("allocatable", { name, topologyKeys: key }) }) },
  CSIDriver: { spec: fields("attachRequired storageCapacity") },
  CSIStorageCapacity: { ...allOf(asIs, "capacity maximumVolumeSize"), storageClassName: name, nodeTopology: selector },
  VolumeAttachment: {
    spec: fields("", { ...allOf(name, "attacher nodeName"), source: fields("", { persistentVolumeName: name }) }),
    status: fields("attached"),
  },
  ...DEVICE_BODIES,
  ...KARPENTER_BODIES,
  MutatingWebhookConfiguration: { webhooks },
  ValidatingWebhookConfiguration: { webhooks },
  HorizontalPodAutoscaler: { spec: horizontalSpec, status: fields("currentReplicas desiredReplicas lastScaleTime") },
  VerticalPodAutoscaler: { spec: verticalSpec, status: verticalStatus },
  ScaledObject: { spec: scaledObjectSpec, status: fields("lastActiveTime") },
  Rollout: ROLLOUT_BODY,
  RoleBinding: binding,
  ClusterRoleBinding: binding,
};

const objectWith = (body: Record<string, FieldFilter>) => fields("apiVersion kind", { metadata, ...body });
const RULES = new Map(Object.entries(BODIES).map(([kind, body]) => [kind, objectWith(body)]));
const metadataOnly = objectWith({});
const templatedPod = objectWith({ spec: leanPodSpec, status: podStatus });
const gatekeeperPolicy = objectWith({
  spec: fields("enforcementAction", {
    scopedEnforcementActions: fields("action"),
    ...allOf(unlessAnonymous, "match applyTo"),
  }),
});

function isTemplatedPod(object: KubeObject): boolean {
  const { kind = "", apiVersion = "" } = (isPod(object) && controllerOf(object)) || {};
  return /^(?:apps|batch)\/v1$/.test(apiVersion) && (WORKLOAD_KINDS as readonly string[]).includes(kind);
}

/** Of a kind that has no rules, only the metadata. */
export function trimmed(object: KubeObject, trimming: Trimming): KubeObject & JsonMap {
  if (isGatekeeperPolicy(object)) return gatekeeperPolicy(object, trimming) as KubeObject & JsonMap;
  const spec = OPERATOR_SPECS[groupOf(object.apiVersion)]?.[object.kind];
  if (spec) return objectWith({ spec })(object, trimming) as KubeObject & JsonMap;
  const rule = isTemplatedPod(object) ? templatedPod : (RULES.get(object.kind) ?? metadataOnly);
  return rule(object, trimming) as KubeObject & JsonMap;
}
