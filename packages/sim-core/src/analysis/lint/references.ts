// Names and selectors that lead nowhere.

import { makeRef } from "../../api/ref.ts";
import { formatSelector } from "../../api/selector-text.ts";
import type { PodDisruptionBudget, Service } from "../../api/shapes/cluster.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import { RUN_FOR_ANNOTATION, SHUTDOWN_ANNOTATION, STARTUP_ANNOTATION } from "../../api/well-known.ts";
import { podSpecOf, templatePathOf } from "../../api/workload.ts";
import { valueAt } from "../../support/json.ts";
import { nearest } from "../../support/nearest.ts";
import type { LintFinding, LintInput } from "./lint-input.ts";

const POD_ANNOTATIONS = [STARTUP_ANNOTATION, SHUTDOWN_ANNOTATION, RUN_FOR_ANNOTATION];

export function* emptySelectors(object: KubeObject, input: LintInput): Generator<LintFinding> {
  const matchLabels = object.kind === "Service" ? (object as Service).spec?.selector : undefined;
  const isBudget = object.kind === "PodDisruptionBudget";
  const selector = isBudget ? (object as PodDisruptionBudget).spec?.selector : matchLabels && { matchLabels };
  if (selector ? input.selectsAPod(selector, [object.metadata.namespace]) : !isBudget) return;
  yield {
    rule: "selector",
    path: ["spec", "selector"],
    message: selector
      ? `the selector ${formatSelector(selector)} matches no pod`
      : "with no selector, it matches no pod",
    mend: "Compare it with the pods' labels and namespace.",
  };
}

export function* missingObjects(object: KubeObject, input: LintInput): Generator<LintFinding> {
  const { namespace } = object.metadata;
  const specPath = [...templatePathOf(object.kind), "spec"];
  const { priorityClassName = "", volumes = [] } = podSpecOf(object) ?? {};
  const wanted = volumes.flatMap(({ persistentVolumeClaim: claim }, index) =>
    claim
      ? [{ ref: makeRef("PersistentVolumeClaim", namespace, claim.claimName), path: [...specPath, "volumes", index] }]
      : [],
  );
  if (priorityClassName && !priorityClassName.startsWith("system-")) {
    wanted.push({ ref: `PriorityClass/${priorityClassName}`, path: [...specPath, "priorityClassName"] });
  }
  for (const field of /Autoscaler$|^ScaledObject$/.test(object.kind) ? ["scaleTargetRef", "targetRef"] : []) {
    const [kind = "Deployment", name] = ["kind", "name"].map((key) => valueAt(object, ["spec", field, key]));
    if (typeof kind !== "string" || typeof name !== "string") continue;
    wanted.push({ ref: makeRef(kind, namespace, name), path: ["spec", field] });
  }
  for (const { ref, path } of wanted.filter(({ ref }) => !input.has(ref))) {
    yield { rule: "missing", path, message: `there is no ${ref}`, mend: "Add it to the input, or correct the name." };
  }
}

export function* misspeltAnnotations(object: KubeObject): Generator<LintFinding> {
  const path = [...templatePathOf(object.kind), "metadata", "annotations"];
  for (const key of Object.keys((podSpecOf(object) && valueAt(object, path)) ?? {})) {
    const meant = key.startsWith("simsched") && !POD_ANNOTATIONS.includes(key) && nearest(key, POD_ANNOTATIONS, 4);
    if (meant)
      yield {
        rule: "annotation",
        path: [...path, key],
        message: `${key} has no meaning`,
        mend: `Did you mean ${meant}?`,
      };
  }
}
