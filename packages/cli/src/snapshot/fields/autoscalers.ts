import { parseQuantity } from "@simsched/core/internal";
import { quantities, reference, resourceName } from "./common.ts";
import { allOf, asIs, entries, fields, name } from "./rules.ts";

const metric = fields("target", { metric: fields("", { name }), describedObject: reference });

export const horizontalSpec = fields("minReplicas maxReplicas behavior", {
  scaleTargetRef: reference,
  metrics: fields("type", {
    ...allOf(fields("target", { name: resourceName, container: name }), "resource containerResource"),
    ...allOf(metric, "pods object external"),
  }),
});

export const verticalSpec = fields("updatePolicy", {
  targetRef: reference,
  recommenders: fields("", { name }),
  resourcePolicy: fields("", {
    containerPolicies: fields("mode controlledResources controlledValues", {
      ...allOf(quantities, "minAllowed maxAllowed"),
      containerName: name,
    }),
  }),
});

export const verticalStatus = fields("", {
  recommendation: fields("", {
    containerRecommendations: fields("", { ...allOf(quantities, "target lowerBound upperBound"), containerName: name }),
  }),
});

const AMOUNT_KEY = /^(?:activation\w*|value|desiredReplicas|messageCount|\w*(?:[Tt]hreshold|Length)|target\w+)$/;
const SCHEDULE_KEY = /^(?:start|end|timezone)$/;

/** The rest of a trigger's settings are addresses, queries and sometimes passwords. */
const triggerSettings = entries((key, value, trimming) => {
  if (key === "containerName") return [key, trimming.name(value)];
  const isMetricType = key === "type" && /^(?:Utilization|AverageValue)$/.test(value);
  return isMetricType || SCHEDULE_KEY.test(key) || (AMOUNT_KEY.test(key) && parseQuantity(value))
    ? [key, value]
    : undefined;
});

export const scaledObjectSpec = fields("", {
  ...allOf(
    asIs,
    "pollingInterval cooldownPeriod initialCooldownPeriod idleReplicaCount minReplicaCount maxReplicaCount",
  ),
  scaleTargetRef: reference,
  advanced: fields("", {
    horizontalPodAutoscalerConfig: fields("behavior", { name }),
    scalingModifiers: fields("target activationTarget metricType"),
  }),
  triggers: fields("type metricType", { name, metadata: triggerSettings }),
});
