// A ScaledObject's triggers, and the HorizontalPodAutoscaler that KEDA makes of them.
import { milliValue, parseQuantity } from "../../api/quantity.ts";
import { ownedBy } from "../../api/ref.ts";
import type {
  HorizontalPodAutoscaler,
  MetricSpec,
  ScaledObject,
  ScalingBehavior,
  Trigger,
} from "../../api/shapes/autoscalers.ts";

const DEFAULT_MAX_REPLICAS = 100;
/** Each scaler has its own name for the value that one replica can take. */
const THRESHOLD_KEY = /^(?:threshold|value|lagThreshold|target\w*(?:Value|Length|Size)|\w+Length|messageCount)$/;

export const isResourceTrigger = ({ type }: Trigger): boolean => type === "cpu" || type === "memory";

/** What a load calls it. */
export const metricNameOf = ({ name, type }: Trigger): string => name ?? type;

/** KEDA takes any value that does not spell false for true. */
export function isAnnotated({ metadata }: ScaledObject, name: string): boolean {
  const value = metadata.annotations?.[`autoscaling.keda.sh/${name}`];
  return value !== undefined && !/^(?:0|f|F|false|False|FALSE)$/.test(value);
}

function behaviorOf(scaled: ScaledObject): ScalingBehavior | undefined {
  let behavior = scaled.spec.advanced?.horizontalPodAutoscalerConfig?.behavior;
  if (isAnnotated(scaled, "paused-scale-in")) behavior = { ...behavior, scaleDown: { selectPolicy: "Disabled" } };
  if (isAnnotated(scaled, "paused-scale-out")) behavior = { ...behavior, scaleUp: { selectPolicy: "Disabled" } };
  return behavior;
}

function parameter({ metadata = {} }: Trigger, isWanted: (key: string) => boolean): string | undefined {
  const values = Object.entries(metadata).flatMap(([key, value]) => (isWanted(key) ? [String(value)] : []));
  return values.find(parseQuantity);
}

const isActivationKey = (key: string) => key.startsWith("activation");

export const thresholdOf = (trigger: Trigger): string | undefined =>
  parameter(trigger, (key) => THRESHOLD_KEY.test(key) && !isActivationKey(key));

export const activationMilli = (trigger: Trigger): number => milliValue(parameter(trigger, isActivationKey) ?? 0);

function metricSpecOf(trigger: Trigger): MetricSpec {
  const threshold = thresholdOf(trigger);
  const type = trigger.metricType ?? (isResourceTrigger(trigger) ? trigger.metadata?.type : undefined);
  if (!isResourceTrigger(trigger)) {
    const target = type === "Value" ? { value: threshold } : { averageValue: threshold };
    return { external: { metric: { name: metricNameOf(trigger) }, target } };
  }
  const averageUtilization = Math.round(milliValue(threshold ?? 0) / 1000);
  const target = type === "AverageValue" ? { averageValue: threshold } : { averageUtilization };
  const container = trigger.metadata?.containerName;
  const resource = { name: trigger.type, target };
  return typeof container === "string" ? { containerResource: { ...resource, container } } : { resource };
}

export function hpaOf(scaled: ScaledObject): HorizontalPodAutoscaler {
  const { name, namespace } = scaled.metadata;
  const { scaleTargetRef, minReplicaCount, maxReplicaCount = DEFAULT_MAX_REPLICAS, advanced, triggers } = scaled.spec;
  const config = advanced?.horizontalPodAutoscalerConfig;
  return {
    apiVersion: "autoscaling/v2",
    kind: "HorizontalPodAutoscaler",
    metadata: { name: config?.name ?? `keda-hpa-${name}`, namespace, ownerReferences: [ownedBy(scaled)] },
    spec: {
      scaleTargetRef: { kind: "Deployment", ...scaleTargetRef },
      minReplicas: minReplicaCount || 1,
      maxReplicas: maxReplicaCount,
      metrics: triggers.map(metricSpecOf),
      behavior: behaviorOf(scaled),
    },
  };
}
