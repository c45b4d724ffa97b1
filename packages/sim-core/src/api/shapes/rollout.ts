// Argo's Rollout, as far as it is simulated.

import type { Condition, IntOrPercent, KubeObject, LabelSelector, Timestamp } from "./meta.ts";
import type { PodTemplate, TemplateMeta } from "./pod.ts";

export interface RolloutStep {
  setWeight?: number;
  setCanaryScale?: { replicas?: number; weight?: number; matchTrafficWeight?: boolean };
  /** Without a duration it lasts until someone promotes. A bare number is seconds. */
  pause?: { duration?: string | number };
  analysis?: object;
  experiment?: object;
  plugin?: object;
}

interface Strategy {
  maxUnavailable?: IntOrPercent;
  scaleDownDelaySeconds?: number;
  antiAffinity?: {
    requiredDuringSchedulingIgnoredDuringExecution?: object;
    preferredDuringSchedulingIgnoredDuringExecution?: { weight: number };
  };
}

export interface Canary extends Strategy {
  steps?: RolloutStep[];
  maxSurge?: IntOrPercent;
  trafficRouting?: { maxTrafficWeight?: number };
  dynamicStableScale?: boolean;
  minPodsPerReplicaSet?: number;
  analysis?: object;
  canaryService?: string;
  stableService?: string;
  canaryMetadata?: TemplateMeta;
  stableMetadata?: TemplateMeta;
}

export interface BlueGreen extends Strategy {
  activeService: string;
  previewService?: string;
  previewReplicaCount?: number;
  autoPromotionEnabled?: boolean;
  autoPromotionSeconds?: number;
  prePromotionAnalysis?: object;
  postPromotionAnalysis?: object;
  previewMetadata?: TemplateMeta;
  activeMetadata?: TemplateMeta;
}

export interface Rollout extends KubeObject {
  kind: "Rollout";
  spec: {
    replicas: number;
    /** With `workloadRef`, the controller fills in these two. */
    selector: LabelSelector;
    template: PodTemplate;
    workloadRef?: { kind?: string; name: string; scaleDown?: "never" | "onsuccess" | "progressively" };
    strategy: { canary?: Canary; blueGreen?: BlueGreen };
    paused?: boolean;
    minReadySeconds?: number;
    revisionHistoryLimit?: number;
    restartAt?: Timestamp;
  };
  status?: {
    /** Argo writes it as text. */
    observedGeneration?: number | string;
    replicas?: number;
    updatedReplicas?: number;
    readyReplicas?: number;
    availableReplicas?: number;
    conditions?: Condition[];
    /** These two are values of the ReplicaSets' hash label. */
    currentPodHash?: string;
    stableRS?: string;
    currentStepIndex?: number;
    pauseConditions?: { startTime: Timestamp }[];
    abort?: boolean;
    promoteFull?: boolean;
  };
}
