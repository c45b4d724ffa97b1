// What the API server refuses once it has read and defaulted an object, for the fields that are simulated.

import { deepEqual, own, valueAt } from "../../support/json.ts";
import { isKnownKind } from "../kinds.ts";
import { exactMillis } from "../quantity.ts";
import type { HorizontalPodAutoscaler } from "../shapes/autoscalers.ts";
import type { LimitRange, PodDisruptionBudget, PriorityClass } from "../shapes/cluster.ts";
import type { KubeObject } from "../shapes/meta.ts";
import type { Node } from "../shapes/node.ts";
import type { Pod } from "../shapes/pod.ts";
import type { PersistentVolumeClaim, StorageClass } from "../shapes/storage.ts";
import { TAINT_EFFECTS } from "../taints.ts";
import { HIGHEST_USER_PRIORITY } from "../well-known.ts";
import { type Errors, eachOf, type FieldError, invalid, notAllowed, oneOf, required } from "./field-errors.ts";
import { IMMUTABLE, UPDATE_RULES } from "./immutable.ts";
import {
  annotationErrors,
  DATA_KEY,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  inSyntax,
  LABEL_VALUE,
  labelErrors,
  labelKey,
  selectorErrors,
} from "./names.ts";
import { podSpecErrors, podUpdateErrors } from "./pod.ts";
import { encodingErrors } from "./secret.ts";
import { serviceErrors } from "./service.ts";
import { allOf } from "./shape-rules.ts";
import { boundErrors, WORKLOAD_RULES } from "./workloads.ts";

const SYSTEM_CLASS = /^system-(?:cluster|node)-critical$/;

function* podErrors({ spec }: Pod, old?: Pod): Errors {
  if (spec !== old?.spec) yield* podSpecErrors(["spec"], spec);
  if (old) yield* podUpdateErrors(spec, old.spec);
  else if (spec.nodeName && spec.schedulingGates) {
    yield notAllowed(["spec", "nodeName"], "cannot be set until all schedulingGates have been cleared");
  }
}

function* priorityClassErrors(
  { metadata: { name }, value, preemptionPolicy }: PriorityClass,
  old?: PriorityClass,
): Errors {
  if (name.startsWith("system-") && !SYSTEM_CLASS.test(name)) {
    const detail = `priority class names with 'system-' prefix are reserved for system use only. error: ${name} is not a known system priority class`;
    yield notAllowed(["metadata", "name"], detail);
  } else if (!name.startsWith("system-") && value > HIGHEST_USER_PRIORITY) {
    yield notAllowed(["value"], `maximum allowed value of a user defined priority is ${HIGHEST_USER_PRIORITY}`);
  }
  yield* oneOf(["preemptionPolicy"], preemptionPolicy, ["PreemptLowerPriority", "Never"]);
  if (old && value !== old.value) yield notAllowed(["value"], "may not be changed in an update.");
  if (old && preemptionPolicy !== old.preemptionPolicy)
    yield invalid(["preemptionPolicy"], preemptionPolicy, IMMUTABLE);
}

function* budgetErrors({ spec }: PodDisruptionBudget): Errors {
  if (spec.minAvailable !== undefined && spec.maxUnavailable !== undefined) {
    const { minAvailable: MinAvailable, selector: Selector = null, maxUnavailable: MaxUnavailable } = spec;
    const shown = {
      MinAvailable,
      Selector,
      MaxUnavailable,
      UnhealthyPodEvictionPolicy: spec.unhealthyPodEvictionPolicy ?? null,
    };
    yield invalid(["spec"], shown, "minAvailable and maxUnavailable cannot be both set");
  }
  for (const field of ["minAvailable", "maxUnavailable"] as const) yield* boundErrors(["spec", field], spec[field]);
  yield* selectorErrors(["spec", "selector"], spec.selector);
  yield* oneOf(["spec", "unhealthyPodEvictionPolicy"], spec.unhealthyPodEvictionPolicy, [
    "AlwaysAllow",
    "IfHealthyBudget",
  ]);
}

const LIMIT_ORDER = [
  ["min", "max", "min", "min value $1 is greater than max value $2"],
  ["min", "defaultRequest", "defaultRequest", "min value $1 is greater than default request value $2"],
  ["defaultRequest", "max", "defaultRequest", "default request value $1 is greater than max value $2"],
  ["defaultRequest", "default", "defaultRequest", "default request value $1 is greater than default limit value $2"],
  ["min", "default", "default", "min value $1 is greater than default value $2"],
  ["default", "max", "default", "default value $1 is greater than max value $2"],
] as const;

function limitRangeErrors({ spec }: LimitRange): Errors {
  return eachOf(["spec", "limits"], spec.limits, function* (at, item) {
    for (const [lower, upper, blamed, text] of LIMIT_ORDER) {
      for (const [resource, low] of Object.entries(item[lower] ?? {})) {
        const high = own(item[upper], resource);
        if (high === undefined || exactMillis(low) <= exactMillis(high)) continue;
        yield invalid(
          [...at, blamed, resource],
          item[blamed]![resource],
          text.replace("$1", `${low}`).replace("$2", `${high}`),
        );
      }
    }
  });
}

function* claimErrors({ spec }: PersistentVolumeClaim): Errors {
  if (!spec.accessModes?.length) yield required(["spec", "accessModes"], "at least 1 access mode is required");
  for (const mode of spec.accessModes ?? []) {
    yield* oneOf(["spec", "accessModes"], mode, ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"]);
  }
  if (spec.resources?.requests?.storage === undefined) yield required(["spec", "resources[storage]"]);
}

function* storageClassErrors({ provisioner, volumeBindingMode }: StorageClass): Errors {
  if (!provisioner) yield required(["provisioner"]);
  yield* oneOf(["volumeBindingMode"], volumeBindingMode, ["Immediate", "WaitForFirstConsumer"]);
}

function nodeErrors({ spec }: Node, old?: Node): Errors {
  return eachOf(["metadata", "taints"], deepEqual(spec.taints, old?.spec.taints) ? [] : spec.taints, (at, taint) => [
    ...labelKey([...at, "key"], taint.key),
    ...inSyntax([...at, "value"], taint.value, LABEL_VALUE),
    ...oneOf([...at, "effect"], taint.effect, TAINT_EFFECTS),
  ]);
}

function* dataErrors(object: KubeObject): Errors {
  for (const field of ["data", "binaryData", "stringData"]) {
    for (const key of Object.keys(valueAt(object, [field]) ?? {})) yield* inSyntax([`${field}[${key}]`], key, DATA_KEY);
  }
}

const autoscalerErrors = ({ spec: { minReplicas = 1, maxReplicas } }: HorizontalPodAutoscaler): Errors =>
  maxReplicas < minReplicas
    ? [invalid(["spec", "maxReplicas"], maxReplicas, "must be greater than or equal to `minReplicas`")]
    : [];

const RULES_BY_KIND: Record<string, (object: never, old: never) => Errors> = {
  ...WORKLOAD_RULES,
  Pod: podErrors,
  Node: nodeErrors,
  ...allOf(() => [], "Namespace ServiceAccount ResourceQuota"),
  ConfigMap: dataErrors,
  Secret: (secret) => [...dataErrors(secret), ...encodingErrors(secret)],
  Service: serviceErrors,
  HorizontalPodAutoscaler: autoscalerErrors,
  PriorityClass: priorityClassErrors,
  PodDisruptionBudget: budgetErrors,
  LimitRange: limitRangeErrors,
  PersistentVolumeClaim: claimErrors,
  StorageClass: storageClassErrors,
};

function* metadataErrors({ kind, metadata: { name, labels, annotations } }: KubeObject, old?: KubeObject): Errors {
  const syntax = ["Namespace", "StatefulSet", "Service"].includes(kind) ? DNS_LABEL : DNS_SUBDOMAIN;
  if (!name) yield required(["metadata", "name"], "name or generateName is required");
  else if (!old && kind !== "PodDisruptionBudget") yield* inSyntax(["metadata", "name"], name, syntax);
  if (labels !== old?.metadata.labels) yield* labelErrors(["metadata", "labels"], labels);
  if (annotations !== old?.metadata.annotations) yield* annotationErrors(["metadata", "annotations"], annotations);
}

/** For an object that has its defaults and a sound shape. With `oldObject` it is checked as an update. */
export function validationErrors(object: KubeObject, oldObject?: KubeObject): FieldError[] {
  const rules = own(RULES_BY_KIND, object.kind);
  if (!isKnownKind(object)) return [];
  const onUpdate = (oldObject && own(UPDATE_RULES, object.kind)?.(object, oldObject)) ?? [];
  if (!rules) return [...onUpdate];
  return [...metadataErrors(object, oldObject), ...rules(object as never, oldObject as never), ...onUpdate];
}
