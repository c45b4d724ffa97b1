import type { Condition, IntOrPercent, KubeObject, LabelSelector, Timestamp } from "./meta.ts";
import type { PodTemplate, TemplateMeta } from "./pod.ts";
import type { Rollout } from "./rollout.ts";
import type { ClaimSpec } from "./storage.ts";

interface TemplatedSpec {
  selector: LabelSelector;
  template: PodTemplate;
  minReadySeconds?: number;
  revisionHistoryLimit?: number;
}

interface ReplicaStatus {
  observedGeneration?: number;
  replicas?: number;
  readyReplicas?: number;
  availableReplicas?: number;
  conditions?: Condition[];
}

export interface RollingBounds {
  maxSurge?: IntOrPercent;
  maxUnavailable?: IntOrPercent;
}

export interface Deployment extends KubeObject {
  kind: "Deployment";
  spec: TemplatedSpec & {
    replicas: number;
    strategy?: { type?: "RollingUpdate" | "Recreate"; rollingUpdate?: RollingBounds };
    paused?: boolean;
    progressDeadlineSeconds?: number;
  };
  status?: ReplicaStatus & { updatedReplicas?: number; unavailableReplicas?: number };
}

export interface ReplicaSet extends KubeObject {
  kind: "ReplicaSet";
  spec: TemplatedSpec & { replicas: number };
  status?: ReplicaStatus;
}

export interface StatefulSet extends KubeObject {
  kind: "StatefulSet";
  spec: TemplatedSpec & {
    replicas: number;
    serviceName?: string;
    ordinals?: { start?: number };
    podManagementPolicy?: "OrderedReady" | "Parallel";
    updateStrategy?: {
      type?: "RollingUpdate" | "OnDelete";
      rollingUpdate?: { partition?: number; maxUnavailable?: IntOrPercent };
    };
    volumeClaimTemplates?: { metadata: TemplateMeta & { name: string }; spec: ClaimSpec }[];
    persistentVolumeClaimRetentionPolicy?: { whenDeleted?: "Retain" | "Delete"; whenScaled?: "Retain" | "Delete" };
  };
  status?: ReplicaStatus & {
    currentReplicas?: number;
    updatedReplicas?: number;
    currentRevision?: string;
    updateRevision?: string;
  };
}

export interface DaemonSet extends KubeObject {
  kind: "DaemonSet";
  spec: TemplatedSpec & { updateStrategy?: { type?: "RollingUpdate" | "OnDelete"; rollingUpdate?: RollingBounds } };
  status?: {
    observedGeneration?: number;
    desiredNumberScheduled?: number;
    currentNumberScheduled?: number;
    updatedNumberScheduled?: number;
    numberReady?: number;
    numberAvailable?: number;
    numberMisscheduled?: number;
  };
}

export interface JobSpec {
  template: PodTemplate;
  selector?: LabelSelector;
  parallelism?: number;
  completions?: number;
  completionMode?: "NonIndexed" | "Indexed";
  backoffLimit?: number;
  activeDeadlineSeconds?: number;
  ttlSecondsAfterFinished?: number;
  suspend?: boolean;
}

export interface Job extends KubeObject {
  kind: "Job";
  spec: JobSpec;
  status?: {
    active?: number;
    ready?: number;
    succeeded?: number;
    failed?: number;
    startTime?: Timestamp;
    completionTime?: Timestamp;
    conditions?: Condition[];
  };
}

export interface CronJob extends KubeObject {
  kind: "CronJob";
  spec: {
    schedule: string;
    timeZone?: string;
    jobTemplate: { metadata?: TemplateMeta; spec: JobSpec };
    concurrencyPolicy?: "Allow" | "Forbid" | "Replace";
    startingDeadlineSeconds?: number;
    suspend?: boolean;
    successfulJobsHistoryLimit?: number;
    failedJobsHistoryLimit?: number;
  };
  status?: { lastScheduleTime?: Timestamp };
}

export type Workload = Deployment | ReplicaSet | StatefulSet | DaemonSet | Job | CronJob | Rollout;
