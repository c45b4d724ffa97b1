// The bodies of the objects that size and count pods.
import { suggestionFor } from "../../support/nearest.ts";
import { allOf, integer, list, map, quantity, type Shape, text, timestamp } from "./shape-rules.ts";

const oneOf =
  (...allowed: string[]): Shape =>
  (value) => {
    if (typeof value !== "string" || allowed.includes(value)) return text(value);
    return [{ message: `this is not one of ${allowed.join(", ")}`, mend: suggestionFor(value, allowed), path: [] }];
  };

const atLeast =
  (least: number): Shape =>
  (value) =>
    integer(value) ??
    (Number(value) < least
      ? [{ message: `${value} is too small`, mend: `Write at least ${least}.`, path: [] }]
      : undefined);

const resourceList = map({}, quantity);
const sized = list(oneOf("cpu", "memory"));
const targetRef = map(allOf(text, "kind name!"));

export const VERTICAL_AUTOSCALER = {
  "spec!": map({
    "targetRef!": targetRef,
    updatePolicy: map({
      updateMode: oneOf("Off", "Initial", "Recreate", "InPlaceOrRecreate", "InPlace", "Auto"),
      minReplicas: atLeast(1),
      evictionRequirements: list(
        map({
          "resources!": sized,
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

const metricTarget = map({ averageUtilization: atLeast(1), ...allOf(quantity, "averageValue value") });
const namedMetric = map({ "metric!": map({ "name!": text }), "target!": metricTarget, describedObject: targetRef });
const scalingRules = map({
  stabilizationWindowSeconds: atLeast(0),
  selectPolicy: oneOf("Max", "Min", "Disabled"),
  policies: list(map({ "type!": oneOf("Pods", "Percent"), ...allOf(atLeast(1), "value! periodSeconds!") })),
});
const behavior = map(allOf(scalingRules, "scaleUp scaleDown"));

export const HORIZONTAL_AUTOSCALER = {
  "spec!": map({
    "scaleTargetRef!": targetRef,
    minReplicas: atLeast(0),
    ...allOf(atLeast(1), "maxReplicas! targetCPUUtilizationPercentage"),
    metrics: list(
      map({
        resource: map({ "name!": text, "target!": metricTarget }),
        containerResource: map({ ...allOf(text, "name! container!"), "target!": metricTarget }),
        ...allOf(namedMetric, "pods object external"),
      }),
    ),
    behavior,
  }),
};

export const SCALED_OBJECT = {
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
