import {
  HOOK_TIMEOUT_ANNOTATION,
  NODE_COST_ANNOTATION,
  RUN_FOR_ANNOTATION,
  SHUTDOWN_ANNOTATION,
  STARTUP_ANNOTATION,
} from "../well-known.ts";
import { HORIZONTAL_AUTOSCALER, SCALED_OBJECT, VERTICAL_AUTOSCALER } from "./autoscaler-shapes.ts";
import {
  allOf,
  amount,
  duration,
  exitCode,
  flag,
  integer,
  intOrPercent,
  list,
  map,
  quantity,
  remembered,
  type Shape,
  text,
  timestamp,
} from "./shape-rules.ts";

const texts = list(text);
const labels = map({}, text);
const resourceList = map({}, quantity);
const resources = map(allOf(resourceList, "requests limits"));

const annotations = map(
  {
    [STARTUP_ANNOTATION]: duration("never"),
    [SHUTDOWN_ANNOTATION]: duration(),
    [RUN_FOR_ANNOTATION]: duration(),
    [HOOK_TIMEOUT_ANNOTATION]: duration(),
    "simsched/exit-code": exitCode,
    [NODE_COST_ANNOTATION]: amount,
  },
  text,
);
const metadata = map({
  ...allOf(text, "name generateName namespace"),
  ...allOf(timestamp, "creationTimestamp deletionTimestamp"),
  deletionGracePeriodSeconds: integer,
  finalizers: texts,
  labels,
  annotations,
  ownerReferences: list(map({ ...allOf(text, "apiVersion kind! name!"), controller: flag })),
});
const conditions = list(
  map({ ...allOf(text, "type! status! reason"), ...allOf(timestamp, "lastTransitionTime lastUpdateTime") }),
);

const requirements = list(map({ ...allOf(text, "key! operator!"), values: texts }));
const selector = map({ matchLabels: labels, matchExpressions: requirements });
const nodeTerm = map(allOf(requirements, "matchExpressions matchFields"));
const nodeSelector = map({ "nodeSelectorTerms!": list(nodeTerm) });
const tolerations = list(map({ ...allOf(text, "key operator value effect"), tolerationSeconds: integer }));

const podTerm = map({
  topologyKey: text,
  ...allOf(selector, "labelSelector namespaceSelector"),
  ...allOf(texts, "namespaces matchLabelKeys mismatchLabelKeys"),
});
const podAffinity = map({
  requiredDuringSchedulingIgnoredDuringExecution: list(podTerm),
  preferredDuringSchedulingIgnoredDuringExecution: list(map({ weight: integer, "podAffinityTerm!": podTerm })),
});
const affinity = map({
  nodeAffinity: map({
    requiredDuringSchedulingIgnoredDuringExecution: nodeSelector,
    preferredDuringSchedulingIgnoredDuringExecution: list(map({ weight: integer, "preference!": nodeTerm })),
  }),
  ...allOf(podAffinity, "podAffinity podAntiAffinity"),
});

const words = list((word) => (typeof word === "object" ? text(word) : undefined));
const probe = map(allOf(integer, "initialDelaySeconds periodSeconds successThreshold"));
const hook = map({ exec: map({ command: words }), sleep: map({ seconds: integer }) });
const objectUse = map({ name: text, optional: flag });
const containers = remembered(
  list(
    map({
      ...allOf(text, "name image restartPolicy"),
      resources,
      ports: list(map({ ...allOf(integer, "containerPort hostPort"), ...allOf(text, "hostIP protocol") })),
      ...allOf(words, "command args"),
      ...allOf(probe, "startupProbe readinessProbe"),
      lifecycle: map(allOf(hook, "postStart preStop")),
      env: list(
        map({ ...allOf(text, "name value"), valueFrom: map(allOf(objectUse, "configMapKeyRef secretKeyRef")) }),
      ),
      envFrom: list(map(allOf(objectUse, "configMapRef secretRef"))),
      volumeMounts: list(map(allOf(text, "name mountPath"))),
      securityContext: map({ capabilities: map(allOf(texts, "add drop")) }),
    }),
  ),
);

const claimSpec = map({
  accessModes: texts,
  resources,
  selector,
  ...allOf(text, "storageClassName volumeMode volumeName"),
});
const claimTemplate = map({ metadata, "spec!": claimSpec });
const volumeSources = {
  csi: map({ "driver!": text }),
  rbd: map({ "monitors!": texts }),
  ...allOf(map({}), "hostPath gcePersistentDisk awsElasticBlockStore iscsi"),
};
const volume = map({
  ...volumeSources,
  name: text,
  persistentVolumeClaim: map({ claimName: text }),
  ephemeral: map({ volumeClaimTemplate: claimTemplate }),
  emptyDir: map({}),
  image: map({ reference: text }),
  configMap: objectUse,
  secret: map({ secretName: text, optional: flag }),
  projected: map({ sources: list(map(allOf(objectUse, "configMap secret"))) }),
});

const podSpec = remembered(
  map({
    ...allOf(containers, "containers! initContainers"),
    ...allOf(text, "nodeName schedulerName priorityClassName preemptionPolicy runtimeClassName restartPolicy"),
    ...allOf(integer, "priority terminationGracePeriodSeconds activeDeadlineSeconds"),
    ...allOf(list(map({ name: text })), "schedulingGates resourceClaims imagePullSecrets"),
    readinessGates: list(map({ "conditionType!": text })),
    serviceAccountName: text,
    hostNetwork: flag,
    securityContext: map({ sysctls: list(map({ name: text })) }),
    resources,
    overhead: resourceList,
    volumes: list(volume),
    nodeSelector: labels,
    affinity,
    tolerations,
    topologySpreadConstraints: list(
      map({
        ...allOf(integer, "maxSkew minDomains"),
        ...allOf(text, "topologyKey whenUnsatisfiable nodeAffinityPolicy nodeTaintsPolicy"),
        labelSelector: selector,
        matchLabelKeys: texts,
      }),
    ),
  }),
);
const template = map({ metadata, "spec!": podSpec });
const containerStatuses = list(map({ restartCount: integer, resources, allocatedResources: resourceList }));

const templated = {
  selector,
  "template!": template,
  ...allOf(integer, "replicas minReadySeconds revisionHistoryLimit"),
};
const strategy = map({
  type: text,
  rollingUpdate: map({ ...allOf(intOrPercent, "maxSurge maxUnavailable"), partition: integer }),
});
const workloadStatus = map({
  conditions,
  ...allOf(timestamp, "startTime completionTime lastScheduleTime"),
  ...allOf(integer, "replicas readyReplicas availableReplicas updatedReplicas succeeded failed"),
  ...allOf(text, "currentRevision updateRevision"),
});
const jobSpec = map({
  selector,
  "template!": template,
  ...allOf(integer, "parallelism completions backoffLimit activeDeadlineSeconds ttlSecondsAfterFinished"),
  completionMode: text,
  suspend: flag,
});

const object = (parts: Record<string, Shape>) =>
  map({ ...allOf(text, "apiVersion! kind!"), "metadata!": metadata, ...parts });
const workload = (spec: Shape) => object({ "spec!": spec, status: workloadStatus });

export const ANY_OBJECT = object({});

export const SHAPE_BY_KIND: Record<string, Shape> = {
  Pod: object({
    "spec!": podSpec,
    status: map({
      ...allOf(text, "phase nominatedNodeName"),
      ...allOf(containerStatuses, "containerStatuses initContainerStatuses"),
      conditions,
      startTime: timestamp,
    }),
  }),
  Node: object({
    spec: map({
      unschedulable: flag,
      taints: list(map({ ...allOf(text, "key! value effect!"), timeAdded: timestamp })),
    }),
    status: map({
      ...allOf(resourceList, "capacity allocatable"),
      conditions,
      images: list(map({ names: texts, sizeBytes: integer })),
    }),
  }),
  Deployment: workload(map({ ...templated, strategy, paused: flag, progressDeadlineSeconds: integer })),
  ReplicaSet: workload(map(templated)),
  StatefulSet: workload(
    map({
      ...templated,
      ...allOf(text, "serviceName podManagementPolicy"),
      updateStrategy: strategy,
      ordinals: map({ start: integer }),
      volumeClaimTemplates: list(map({ "metadata!": map({ "name!": text, labels, annotations }), "spec!": claimSpec })),
      persistentVolumeClaimRetentionPolicy: map(allOf(text, "whenDeleted whenScaled")),
    }),
  ),
  DaemonSet: workload(map({ ...templated, updateStrategy: strategy })),
  Job: workload(jobSpec),
  CronJob: workload(
    map({
      ...allOf(text, "schedule! timeZone concurrencyPolicy"),
      ...allOf(integer, "startingDeadlineSeconds successfulJobsHistoryLimit failedJobsHistoryLimit"),
      suspend: flag,
      "jobTemplate!": map({ metadata, "spec!": jobSpec }),
    }),
  ),
  VerticalPodAutoscaler: object(VERTICAL_AUTOSCALER),
  HorizontalPodAutoscaler: object(HORIZONTAL_AUTOSCALER),
  ScaledObject: object(SCALED_OBJECT),
  Service: object({ spec: map({ selector: labels }) }),
  ConfigMap: object({ data: labels }),
  PriorityClass: object({ value: integer, globalDefault: flag, preemptionPolicy: text }),
  RuntimeClass: object({
    overhead: map({ podFixed: resourceList }),
    scheduling: map({ nodeSelector: labels, tolerations }),
  }),
  PodDisruptionBudget: object({
    spec: map({ selector, ...allOf(intOrPercent, "minAvailable maxUnavailable"), unhealthyPodEvictionPolicy: text }),
  }),
  LimitRange: object({
    spec: map({
      limits: list(
        map({ "type!": text, ...allOf(resourceList, "min max default defaultRequest maxLimitRequestRatio") }),
      ),
    }),
  }),
  ResourceQuota: object({
    spec: map({
      hard: resourceList,
      scopes: texts,
      scopeSelector: map({ matchExpressions: list(map({ ...allOf(text, "scopeName! operator!"), values: texts })) }),
    }),
    status: map(allOf(resourceList, "hard used")),
  }),
  PersistentVolumeClaim: object({ "spec!": claimSpec, status: map({ phase: text }) }),
  PersistentVolume: object({
    "spec!": map({
      ...volumeSources,
      ...allOf(text, "storageClassName volumeMode persistentVolumeReclaimPolicy"),
      capacity: resourceList,
      accessModes: texts,
      claimRef: map(allOf(text, "name namespace")),
      nodeAffinity: map({ required: nodeSelector }),
    }),
  }),
  StorageClass: object({
    ...allOf(text, "provisioner volumeBindingMode reclaimPolicy"),
    allowedTopologies: list(map({ matchLabelExpressions: list(map({ "key!": text, "values!": texts })) })),
  }),
  CSINode: object({
    spec: map({ drivers: list(map({ "name!": text, topologyKeys: texts, allocatable: map({ count: integer }) })) }),
  }),
  CSIDriver: object({ spec: map(allOf(flag, "attachRequired storageCapacity")) }),
  CSIStorageCapacity: object({
    storageClassName: text,
    nodeTopology: selector,
    ...allOf(quantity, "capacity maximumVolumeSize"),
  }),
  ...allOf(
    object({
      webhooks: list(
        map({
          "name!": text,
          ...allOf(selector, "namespaceSelector objectSelector"),
          rules: list(map(allOf(texts, "apiGroups operations resources"))),
        }),
      ),
    }),
    "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
  ),
};
