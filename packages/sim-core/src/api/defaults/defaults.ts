// What the API server fills in when it reads an object.

import { isMap, type JsonMap, own } from "../../support/json.ts";
import { isKnownKind } from "../kinds.ts";
import type { KubeObject } from "../shapes/meta.ts";
import type { Job } from "../shapes/workloads.ts";
import { NAMESPACE_NAME_LABEL } from "../well-known.ts";
import { NO_TEMPLATE } from "../workload.ts";
import { claimSpec, podSpec, templateSpec } from "./pod.ts";
import {
  always,
  type Defaulter,
  each,
  fields,
  inTurn,
  omitEmpty,
  omittingEmpty,
  or,
  remembered,
  resourceList,
} from "./rules.ts";

const REVISIONS_KEPT = 10;
const MOST_RETRIES = 2 ** 31 - 1;

const metadata = fields(omittingEmpty("labels annotations"));
const template = remembered(fields({ metadata: always(metadata), spec: templateSpec }));

const strategy = (bounds: Record<string, Defaulter>): Defaulter =>
  always(
    fields({
      type: or("RollingUpdate"),
      rollingUpdate: (value, parent) =>
        parent.type === "RollingUpdate" ? always(fields(bounds))(value, parent) : value,
    }),
  );

/** An explicit `RollingUpdate` with no bounds stays as it is. */
const statefulSetStrategy = inTurn(
  (value) => (isMap(value) && value.type ? value : { rollingUpdate: {}, ...(value as JsonMap | undefined) }),
  fields({ type: or("RollingUpdate"), rollingUpdate: fields({ partition: or(0) }) }),
);

const jobSpec = fields({
  template,
  completions: (value, { parallelism }) => value ?? (parallelism === undefined || parallelism === null ? 1 : undefined),
  parallelism: or(1),
  backoffLimit: (value, { backoffLimitPerIndex }) => value ?? (backoffLimitPerIndex === undefined ? 6 : MOST_RETRIES),
  completionMode: or("NonIndexed"),
  suspend: or(false),
  podReplacementPolicy: (value, { podFailurePolicy }) => value ?? (podFailurePolicy ? "Failed" : "TerminatingOrFailed"),
  manualSelector: or(false),
});

/** For containers, each bound that is missing is taken from the nearest one that is given. */
const limitRangeItem = inTurn(
  (value) => {
    if (!isMap(value) || value.type !== "Container") return value;
    const { min, max, default: limit, defaultRequest } = value as Record<string, JsonMap | undefined>;
    const limits = { ...max, ...limit };
    const requests = { ...min, ...limits, ...defaultRequest };
    const grew = (before: JsonMap | undefined, after: JsonMap) =>
      Object.keys(after).length > Object.keys(before ?? {}).length;
    return grew(limit, limits) || grew(defaultRequest, requests)
      ? { ...value, default: limits, defaultRequest: requests }
      : value;
  },
  fields({
    min: resourceList,
    max: resourceList,
    default: resourceList,
    defaultRequest: resourceList,
    maxLimitRequestRatio: resourceList,
  }),
);

const namespaceLabels: Defaulter = (labels, { name }) =>
  isMap(labels) && labels[NAMESPACE_NAME_LABEL] === name
    ? labels
    : { ...(labels as JsonMap | undefined), [NAMESPACE_NAME_LABEL]: name };

/** A Job with no labels takes those of its pods. */
const jobLabels: Defaulter = (value, job) => {
  const labels = (job as unknown as Job).spec.template.metadata?.labels;
  return isMap(value) && !value.labels && labels && Object.keys(labels).length > 0 ? { ...value, labels } : value;
};

const CPU_AT_80 = {
  type: "Resource",
  resource: { name: "cpu", target: { type: "Utilization", averageUtilization: 80 } },
};
const autoscalerSpec = fields({ minReplicas: or(1), metrics: inTurn(omitEmpty, or([CPU_AT_80])) });

const spec = (rules: Record<string, Defaulter>) => ({ spec: always(fields(rules)) });

const FIELDS_BY_KIND: Record<string, Record<string, Defaulter>> = {
  Pod: { spec: podSpec, status: always() },
  Node: {
    ...spec({ ...omittingEmpty("unschedulable"), taints: each(fields(omittingEmpty("value"))) }),
    status: always(fields({ allocatable: (value, { capacity }) => value ?? capacity ?? undefined })),
  },
  Namespace: { metadata: inTurn(metadata, fields({ labels: namespaceLabels })) },
  Deployment: spec({
    template,
    replicas: or(1),
    strategy: strategy({ maxSurge: or("25%"), maxUnavailable: or("25%") }),
    revisionHistoryLimit: or(REVISIONS_KEPT),
    progressDeadlineSeconds: or(600),
  }),
  Rollout: spec({ template: inTurn(or(NO_TEMPLATE), template), replicas: or(1), strategy: always() }),
  ReplicaSet: spec({ template, replicas: or(1) }),
  StatefulSet: spec({
    template,
    replicas: or(1),
    serviceName: or(""),
    podManagementPolicy: or("OrderedReady"),
    updateStrategy: statefulSetStrategy,
    revisionHistoryLimit: or(REVISIONS_KEPT),
    volumeClaimTemplates: each(fields({ metadata, spec: claimSpec })),
    persistentVolumeClaimRetentionPolicy: always(fields({ whenDeleted: or("Retain"), whenScaled: or("Retain") })),
  }),
  DaemonSet: spec({
    template,
    updateStrategy: strategy({ maxSurge: or(0), maxUnavailable: or(1) }),
    revisionHistoryLimit: or(REVISIONS_KEPT),
  }),
  Job: { spec: jobSpec, metadata: inTurn(metadata, jobLabels) },
  CronJob: spec({
    jobTemplate: fields({ metadata: always(metadata), spec: fields({ template }) }),
    concurrencyPolicy: or("Allow"),
    suspend: or(false),
    successfulJobsHistoryLimit: or(3),
    failedJobsHistoryLimit: or(1),
  }),
  PersistentVolumeClaim: { spec: always(claimSpec) },
  PersistentVolume: spec({ persistentVolumeReclaimPolicy: or("Retain"), volumeMode: or("Filesystem") }),
  StorageClass: { reclaimPolicy: or("Delete"), volumeBindingMode: or("Immediate") },
  CSIDriver: spec({ attachRequired: or(true), storageCapacity: or(false) }),
  CSINode: spec({}),
  CSIStorageCapacity: {},
  PriorityClass: { value: or(0), preemptionPolicy: or("PreemptLowerPriority") },
  RuntimeClass: { overhead: fields({ podFixed: resourceList }) },
  LimitRange: spec({ limits: each(limitRangeItem) }),
  ResourceQuota: spec({ hard: resourceList }),
  PodDisruptionBudget: spec({}),
  HorizontalPodAutoscaler: {
    spec: (value, parent) => (parent.apiVersion === "autoscaling/v2" ? autoscalerSpec(value, parent) : value),
  },
  Service: {},
};

const RULE_BY_KIND = Object.fromEntries(
  Object.entries(FIELDS_BY_KIND).map(([kind, rules]) => [kind, fields({ metadata, ...rules })]),
);

/** Nulls and empty optional fields go, as they do in the API. What needs no change keeps its identity. */
export function withDefaults<T extends KubeObject>(object: T): T {
  const rule = own(RULE_BY_KIND, object.kind);
  return rule && isKnownKind(object) ? (rule(object, {}) as T) : object;
}
