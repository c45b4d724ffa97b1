// The shape of each kind: the generated types, and what the OpenAPI document does not say about them.

import { own } from "../../support/json.ts";
import { memoByValue, once } from "../../support/memo.ts";
import { fieldsOf, type Schema, schemaOfType } from "../schema.ts";
import {
  HOOK_TIMEOUT_ANNOTATION,
  NODE_COST_ANNOTATION,
  RUN_FOR_ANNOTATION,
  SHUTDOWN_ANNOTATION,
  STARTUP_ANNOTATION,
} from "../well-known.ts";
import {
  allOf,
  amount,
  atLeast,
  duration,
  exitCode,
  flag,
  integer,
  intOrPercent,
  intOrText,
  list,
  map,
  oneOf,
  quantity,
  remembered,
  type Shape,
  text,
  timeRange,
  timestamp,
} from "./shape-rules.ts";

/** By struct, the fields without which the simulation cannot read it. A snapshot lacks others that the API requires. */
export const REQUIRED: Record<string, string> = {
  ...allOf("spec", "Pod Deployment ReplicaSet StatefulSet DaemonSet Job CronJob HorizontalPodAutoscaler"),
  ...allOf(
    "spec",
    "PersistentVolume PersistentVolumeClaim PersistentVolumeClaimTemplate PodTemplateSpec JobTemplateSpec",
  ),
  ...allOf("template", "DeploymentSpec ReplicaSetSpec StatefulSetSpec DaemonSetSpec JobSpec"),
  ...allOf("type status", "PodCondition NodeCondition DeploymentCondition ReplicaSetCondition"),
  ...allOf("type status", "StatefulSetCondition DaemonSetCondition JobCondition"),
  ...allOf("key operator", "LabelSelectorRequirement NodeSelectorRequirement"),
  ...allOf("driver", "CSIVolumeSource CSIPersistentVolumeSource"),
  ...allOf("monitors", "RBDVolumeSource RBDPersistentVolumeSource"),
  ...allOf("name", "CSINodeDriver MutatingWebhook ValidatingWebhook CrossVersionObjectReference MetricIdentifier"),
  ...allOf("metric target", "PodsMetricSource ObjectMetricSource ExternalMetricSource"),
  ...allOf("spec", "ResourceSlice resource/v1/ResourceClaim ResourceClaimTemplate ResourceClaimTemplateSpec"),
  ...allOf("name", "ResourcePool Device DeviceRequest PodResourceClaim"),
  ExactDeviceRequest: "deviceClassName",
  DeviceSubRequest: "name deviceClassName",
  ResourceSliceSpec: "driver pool",
  DeviceRequestAllocationResult: "request driver pool device",
  DeviceCapacity: "value",
  DeviceTaint: "key effect",
  OwnerReference: "kind name",
  PodSpec: "containers",
  PodReadinessGate: "conditionType",
  NodeSelector: "nodeSelectorTerms",
  PreferredSchedulingTerm: "preference",
  WeightedPodAffinityTerm: "podAffinityTerm",
  Taint: "key effect",
  CronJobSpec: "schedule jobTemplate",
  LimitRangeItem: "type",
  ScopedResourceSelectorRequirement: "scopeName operator",
  TopologySelectorLabelRequirement: "key values",
  HorizontalPodAutoscalerSpec: "scaleTargetRef maxReplicas",
  ResourceMetricSource: "name target",
  ContainerResourceMetricSource: "name container target",
  HPAScalingPolicy: "type value periodSeconds",
};

const SCALARS: Record<string, Shape> = {
  string: text,
  boolean: flag,
  integer,
  quantity,
  "date-time": timestamp,
  "int-or-string": intOrText,
};
/** Many objects share these large parts. */
const SHARED = new Set(["PodSpec", "[]Container"]);

function build({ type, items, values }: Schema): Shape {
  if (items) return list(shapeOfType(items.type));
  if (values) return map({}, shapeOfType(values.type));
  return fieldsOf(type) ? structShape(type) : (own(SCALARS, type) ?? (() => undefined));
}

export function structShape(type: string, more?: Record<string, Shape>): Shape {
  const shapes = Object.fromEntries([...fieldsOf(type)!].map(([field, schema]) => [field, shapeOfType(schema.type)]));
  return map({ ...shapes, ...own(NARROWED, type), ...more }, undefined, own(REQUIRED, type)?.split(" "));
}

/** Built on first use, since a struct may hold itself. */
export const shapeOfType: (type: string) => Shape = memoByValue((type) => {
  const shape = once(() => (SHARED.has(type) ? remembered(build(schemaOfType(type))) : build(schemaOfType(type))));
  return (value) => shape()(value);
});

const words = list((word) => (typeof word === "object" ? text(word) : undefined));
const namedMetadata: Shape = (value) => shapeOfType("ObjectMeta")(value) ?? map({ "name!": text })(value);

const DEVICE_AMOUNT = { allocationMode: oneOf("ExactCount", "All"), count: atLeast(0) };

/** By struct, shapes that take the place of a field's type. */
export const NARROWED: Record<string, Record<string, Shape>> = {
  ObjectMeta: {
    annotations: map(
      {
        [STARTUP_ANNOTATION]: timeRange("never"),
        [SHUTDOWN_ANNOTATION]: timeRange(),
        [RUN_FOR_ANNOTATION]: timeRange(),
        [HOOK_TIMEOUT_ANNOTATION]: duration(),
        "simsched/exit-code": exitCode,
        [NODE_COST_ANNOTATION]: amount,
      },
      text,
    ),
  },
  // `[sleep, 5]` is let through.
  Container: allOf(words, "command args"),
  ExecAction: { command: words },
  ...allOf(allOf(intOrPercent, "maxSurge maxUnavailable"), "RollingUpdateDeployment RollingUpdateDaemonSet"),
  RollingUpdateStatefulSetStrategy: { maxUnavailable: intOrPercent },
  PodDisruptionBudgetSpec: allOf(intOrPercent, "minAvailable maxUnavailable"),
  StatefulSetSpec: {
    volumeClaimTemplates: list(map({ "metadata!": namedMetadata, "spec!": shapeOfType("PersistentVolumeClaimSpec") })),
  },
  // One reader serves both versions, so this shape has autoscaling/v1's target too.
  HorizontalPodAutoscalerSpec: {
    minReplicas: atLeast(0),
    ...allOf(atLeast(1), "maxReplicas targetCPUUtilizationPercentage"),
  },
  // These have the fields of resource.k8s.io/v1beta1 too.
  Device: { basic: shapeOfType("BasicDevice") },
  DeviceRequest: {
    ...DEVICE_AMOUNT,
    deviceClassName: text,
    selectors: shapeOfType("[]DeviceSelector"),
    tolerations: shapeOfType("[]DeviceToleration"),
  },
  ...allOf(DEVICE_AMOUNT, "ExactDeviceRequest DeviceSubRequest"),
  MetricTarget: { averageUtilization: atLeast(1) },
  HPAScalingRules: { stabilizationWindowSeconds: atLeast(0), selectPolicy: oneOf("Max", "Min", "Disabled") },
  HPAScalingPolicy: { type: oneOf("Pods", "Percent"), ...allOf(atLeast(1), "value periodSeconds") },
};
