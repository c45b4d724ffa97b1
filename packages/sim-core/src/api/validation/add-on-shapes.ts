// The add-ons' kinds that size and count pods and nodes. They are custom resources, which the generated tables lack.

import { KARPENTER_SHAPES } from "./karpenter-shapes.ts";
import { shapeOfType } from "./kind-shapes.ts";
import {
  allOf,
  atLeast,
  duration,
  flag,
  intOrPercent,
  list,
  map,
  oneOf,
  type Shape,
  text,
  timestamp,
} from "./shape-rules.ts";

const resourceList = shapeOfType("{}quantity");
const targetRef = shapeOfType("CrossVersionObjectReference");
const behavior = shapeOfType("HorizontalPodAutoscalerBehavior");

const VERTICAL_AUTOSCALER = {
  "spec!": map({
    "targetRef!": targetRef,
    updatePolicy: map({
      updateMode: oneOf("Off", "Initial", "Recreate", "InPlaceOrRecreate", "InPlace", "Auto"),
      minReplicas: atLeast(1),
      evictionRequirements: list(
        map({
          "resources!": list(oneOf("cpu", "memory")),
          "changeRequirement!": oneOf("TargetHigherThanRequests", "TargetLowerThanRequests"),
        }),
      ),
    }),
    resourcePolicy: map({
      containerPolicies: list(
        map({
          containerName: text,
          mode: oneOf("Auto", "Off"),
          ...allOf(resourceList, "minAllowed maxAllowed"),
          controlledResources: list(text),
          controlledValues: oneOf("RequestsAndLimits", "RequestsOnly"),
        }),
      ),
    }),
  }),
  status: map({
    recommendation: map({
      containerRecommendations: list(
        map({ "containerName!": text, ...allOf(resourceList, "target! lowerBound upperBound") }),
      ),
    }),
  }),
};

const SCALED_OBJECT = {
  "spec!": map({
    "scaleTargetRef!": targetRef,
    ...allOf(atLeast(0), "pollingInterval cooldownPeriod initialCooldownPeriod idleReplicaCount minReplicaCount"),
    maxReplicaCount: atLeast(1),
    advanced: map({ horizontalPodAutoscalerConfig: map({ name: text, behavior }) }),
    "triggers!": list(
      map({
        ...allOf(text, "type! name"),
        metricType: oneOf("AverageValue", "Value", "Utilization"),
        metadata: map({}),
      }),
    ),
  }),
  status: map({ lastActiveTime: timestamp }),
};

const count = atLeast(0);
const roleMetadata = shapeOfType("ObjectMeta");
const ROLLOUT_STRATEGY = {
  maxUnavailable: intOrPercent,
  scaleDownDelaySeconds: count,
  antiAffinity: map({ preferredDuringSchedulingIgnoredDuringExecution: map({ "weight!": count }) }),
};
const pauseDuration: Shape = (value) => (/^\d+$/.test(String(value)) ? undefined : duration()(value));

const ROLLOUT = {
  "spec!": map({
    ...allOf(count, "replicas minReadySeconds revisionHistoryLimit"),
    paused: flag,
    selector: shapeOfType("LabelSelector"),
    template: shapeOfType("PodTemplateSpec"),
    workloadRef: map({ ...allOf(text, "kind name!"), scaleDown: oneOf("never", "onsuccess", "progressively") }),
    strategy: map({
      canary: map({
        ...ROLLOUT_STRATEGY,
        ...allOf(text, "canaryService stableService"),
        ...allOf(roleMetadata, "canaryMetadata stableMetadata"),
        maxSurge: intOrPercent,
        minPodsPerReplicaSet: count,
        dynamicStableScale: flag,
        trafficRouting: map({ maxTrafficWeight: atLeast(1) }),
        steps: list(
          map({
            setWeight: count,
            setCanaryScale: map(allOf(count, "replicas weight")),
            pause: map({ duration: pauseDuration }),
          }),
        ),
      }),
      blueGreen: map({
        ...ROLLOUT_STRATEGY,
        ...allOf(text, "activeService! previewService"),
        ...allOf(roleMetadata, "previewMetadata activeMetadata"),
        ...allOf(count, "previewReplicaCount autoPromotionSeconds"),
        autoPromotionEnabled: flag,
      }),
    }),
  }),
  status: map({ currentStepIndex: count, pauseConditions: list(map({ "startTime!": timestamp })) }),
};

export const ADD_ON_SHAPES: Record<string, Record<string, Shape>> = {
  VerticalPodAutoscaler: VERTICAL_AUTOSCALER,
  ScaledObject: SCALED_OBJECT,
  ...KARPENTER_SHAPES,
  Rollout: ROLLOUT,
};
