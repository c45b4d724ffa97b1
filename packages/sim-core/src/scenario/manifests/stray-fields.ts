// A misspelt or misplaced field would be passed over, and the pod placed as if it were not there. kubectl refuses
// every unknown field; this refuses those that could have been about placement.

import type { KubeObject } from "../../api/shapes/meta.ts";
import { isPod, isWorkload, templatePathOf } from "../../api/workload.ts";
import type { FieldPath, Problem } from "../../support/input-error.ts";
import { isMap, own, valueAt } from "../../support/json.ts";
import { nearest } from "../../support/nearest.ts";

interface Level {
  /** Where its fields go, for a mend. */
  name: string;
  /** Those that matter, each with the level inside it if it has one. */
  fields: ReadonlyMap<string, Level | undefined>;
}

const level = (name: string, words: string, inner: Record<string, Level> = {}): Level => ({
  name,
  fields: new Map([
    ...words
      .split(/\s+/)
      .filter(Boolean)
      .map((word) => [word, undefined] as const),
    ...Object.entries(inner),
  ]),
});
const timed = (name: string, required: Level, preferred: Level) =>
  level(name, "", {
    requiredDuringSchedulingIgnoredDuringExecution: required,
    preferredDuringSchedulingIgnoredDuringExecution: preferred,
  });

const matchExpressions = level("an expression", "key operator values");
const selector = level("a selector", "matchLabels", { matchExpressions });
const nodeTerm = level("a node selector term", "", { matchExpressions, matchFields: matchExpressions });
const podTerm = level("an affinity term", "topologyKey namespaces matchLabelKeys mismatchLabelKeys", {
  labelSelector: selector,
  namespaceSelector: selector,
});
const podAffinity = timed("podAffinity", podTerm, level("a preference", "weight", { podAffinityTerm: podTerm }));
const nodeAffinity = timed(
  "nodeAffinity",
  level("a node selector", "", { nodeSelectorTerms: nodeTerm }),
  level("a preference", "weight", { preference: nodeTerm }),
);
const affinity = level("affinity", "", { nodeAffinity, podAffinity, podAntiAffinity: podAffinity });
const resources = level("a container's resources", "requests limits claims");
const container = level("a container", "name image ports restartPolicy", { resources });
const spread = level(
  "a spread constraint",
  "maxSkew topologyKey whenUnsatisfiable minDomains matchLabelKeys nodeAffinityPolicy nodeTaintsPolicy",
  { labelSelector: selector },
);
const POD_SPEC = level(
  "the pod spec",
  "nodeSelector nodeName priorityClassName schedulerName schedulingGates hostNetwork volumes runtimeClassName restartPolicy",
  {
    containers: container,
    initContainers: container,
    resources,
    affinity,
    tolerations: level("a toleration", "key operator value effect tolerationSeconds"),
    topologySpreadConstraints: spread,
  },
);
const strategy = level("the strategy", "type", {
  rollingUpdate: level("rollingUpdate", "maxSurge maxUnavailable partition"),
});
const COMMON = "template replicas minReadySeconds";
const WORKLOAD_SPECS: Record<string, Level> = {
  Deployment: level("the workload's spec", `${COMMON} paused progressDeadlineSeconds`, { selector, strategy }),
  StatefulSet: level("the workload's spec", `${COMMON} podManagementPolicy volumeClaimTemplates`, {
    selector,
    updateStrategy: strategy,
  }),
  DaemonSet: level("the workload's spec", "template minReadySeconds", { selector, updateStrategy: strategy }),
  PodDisruptionBudget: level("the budget's spec", "minAvailable maxUnavailable", { selector }),
};
/** These have many other fields, which do not matter. In the rest, every unknown key is a mistake. */
const OPEN = new Set([POD_SPEC, container, ...Object.values(WORKLOAD_SPECS)]);
const MOVABLE =
  /^(?:nodeSelector|affinity|tolerations|topologySpreadConstraints|priorityClassName|resources|requests|limits|\w+Affinity|maxSurge|maxUnavailable)$/;
const HOMES = [POD_SPEC, affinity, resources, strategy.fields.get("rollingUpdate")!];

function mendFor(key: string, at: Level): string | undefined {
  const meant = nearest(key, at.fields.keys(), key.length < 6 ? 1 : 2);
  if (meant) return `Did you mean ${meant}?`;
  const whole = [...at.fields.keys()].find((field) => field === `${key}Name`);
  if (whole) return `Did you mean ${whole}?`;
  const home = MOVABLE.test(key) && (key === "resources" ? container : HOMES.find(({ fields }) => fields.has(key)));
  if (home) return `It belongs in ${home.name}; check the indentation.`;
  return OPEN.has(at) ? undefined : `The fields of ${at.name} are: ${[...at.fields.keys()].join(", ")}.`;
}

function collect(value: unknown, at: Level, path: FieldPath, problems: Problem[]): void {
  if (Array.isArray(value)) for (const [index, item] of value.entries()) collect(item, at, [...path, index], problems);
  if (!isMap(value)) return;
  for (const key in value) {
    const inner = at.fields.get(key);
    if (inner) collect(value[key], inner, [...path, key], problems);
    const mend = at.fields.has(key) ? undefined : mendFor(key, at);
    if (mend) problems.push({ path: [...path, key], message: "unknown field", mend });
  }
}

export function strayFields(object: KubeObject): Problem[] {
  const problems: Problem[] = [];
  if (Object.hasOwn(WORKLOAD_SPECS, object.kind))
    collect(object.spec, WORKLOAD_SPECS[object.kind]!, ["spec"], problems);
  for (const key of own(WORKLOAD_SPECS, object.kind)?.fields.keys() ?? []) {
    const mend = "It belongs under spec; check the indentation.";
    if (key in object) problems.push({ path: [key], message: "unknown field", mend });
  }
  if (isPod(object) || isWorkload(object)) {
    const path = [...templatePathOf(object.kind), "spec"];
    collect(valueAt(object, path), POD_SPEC, path, problems);
  }
  return problems;
}
