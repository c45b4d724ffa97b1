// The add-ons' kinds that size and count pods and nodes. They are custom resources, which the generated tables lack.

import { KARPENTER_SHAPES } from "./karpenter-shapes.ts";
import { shapeOfType } from "./kind-shapes.ts";
import { allOf, atLeast, list, map, oneOf, type Shape, text, timestamp } from "./shape-rules.ts";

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

export const ADD_ON_SHAPES: Record<string, Record<string, Shape>> = {
  VerticalPodAutoscaler: VERTICAL_AUTOSCALER,
  ScaledObject: SCALED_OBJECT,
  ...KARPENTER_SHAPES,
};
