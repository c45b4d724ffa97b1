// A misspelt or misplaced field would be passed over, and the pod placed as if it were not there. kubectl refuses
// every unknown field; this refuses those that could have been about placement.

import { fieldsOf, type UnknownField, unknownFields } from "../../api/schema.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Problem } from "../../support/input-error.ts";
import { nearest } from "../../support/nearest.ts";

/** Structs that are all about placement or rollouts, so that every unknown field in them is a mistake. */
const PLACEMENT_STRUCT =
  /^(?:\w*Affinity(?:Term)?|(?:Label|Node)Selector\w*|PreferredSchedulingTerm|Toleration|TopologySpreadConstraint|ResourceRequirements|\w+(?:ment|SetUpdate)Strategy|RollingUpdate\w+)$/;
/** Structs with many other fields, and those of their fields that matter. */
const MIXED_STRUCT = /^(?:Container|(?:Pod|Deployment|StatefulSet|DaemonSet|PodDisruptionBudget)Spec)$/;
const MATTERS = new Set(
  `name image ports restartPolicy resources containers initContainers nodeSelector nodeName affinity tolerations
  topologySpreadConstraints priorityClassName schedulerName schedulingGates hostNetwork volumes runtimeClassName
  template replicas selector minReadySeconds paused progressDeadlineSeconds strategy updateStrategy podManagementPolicy
  volumeClaimTemplates minAvailable maxUnavailable`.split(/\s+/),
);
/** Where the fields belong that are often indented wrongly. */
const HOMES: [RegExp, string][] = [
  [/^(?:nodeSelector|affinity|tolerations|topologySpreadConstraints|priorityClassName)$/, "the pod spec"],
  [/^resources$/, "a container"],
  [/^(?:requests|limits)$/, "a container's resources"],
  [/^(?:node|pod|podAnti)Affinity$/, "affinity"],
  [/^max(?:Surge|Unavailable)$/, "rollingUpdate"],
];

function fieldsThatMatter(struct: string): string[] {
  const fields = [...(fieldsOf(struct)?.keys() ?? [])];
  if (PLACEMENT_STRUCT.test(struct)) return fields;
  return MIXED_STRUCT.test(struct) ? fields.filter((field) => MATTERS.has(field)) : [];
}

function mendFor({ path, struct }: UnknownField): string | undefined {
  const key = String(path.at(-1));
  if (path.length === 1 && fieldsThatMatter(`${struct}Spec`).includes(key)) {
    return "It belongs under spec; check the indentation.";
  }
  const fields = fieldsThatMatter(struct);
  if (fields.length === 0) return undefined;
  const meant = nearest(key, fields, key.length < 6 ? 1 : 2) ?? fields.find((field) => field === `${key}Name`);
  if (meant) return `Did you mean ${meant}?`;
  const home = HOMES.find(([field]) => field.test(key))?.[1];
  if (home && !struct.startsWith("RollingUpdate")) return `It belongs in ${home}; check the indentation.`;
  return PLACEMENT_STRUCT.test(struct) ? `The fields of ${struct} are: ${fields.join(", ")}.` : undefined;
}

export const strayFields = (object: KubeObject): Problem[] =>
  unknownFields(object).flatMap((field) => {
    const mend = mendFor(field);
    return mend ? [{ path: field.path, message: "unknown field", mend }] : [];
  });
