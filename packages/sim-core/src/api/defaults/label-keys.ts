// When a pod is created, its `matchLabelKeys` and `mismatchLabelKeys` become requirements of the selector beside them.
import { deepEqual, own } from "../../support/json.ts";
import type { LabelSelector, Labels, Requirement } from "../shapes/meta.ts";
import type { Pod, PodSpec } from "../shapes/pod.ts";
import { type Defaulter, each, fields } from "./rules.ts";

interface KeyedTerm {
  labelSelector?: LabelSelector;
  matchLabelKeys?: string[];
  mismatchLabelKeys?: string[];
}

function merged(term: KeyedTerm, labels: Labels | undefined): KeyedTerm {
  const { labelSelector, matchLabelKeys = [], mismatchLabelKeys = [] } = term;
  const given = labelSelector?.matchExpressions ?? [];
  const requirements = (keys: string[], operator: Requirement["operator"]) =>
    keys.flatMap((key) => (own(labels, key) === undefined ? [] : [{ key, operator, values: [labels![key]!] }]));
  const added = [...requirements(matchLabelKeys, "In"), ...requirements(mismatchLabelKeys, "NotIn")].filter(
    (requirement) => !given.some((other) => deepEqual(other, requirement)),
  );
  if (!labelSelector || added.length === 0) return term;
  return { ...term, labelSelector: { ...labelSelector, matchExpressions: [...given, ...added] } };
}

const only = (rules: Record<string, Defaulter>) => fields(rules, (value) => value);

const mayHaveKeys = ({ affinity, topologySpreadConstraints }: PodSpec) =>
  affinity?.podAffinity || affinity?.podAntiAffinity || topologySpreadConstraints;

/** Replicas share their labels and their spec, and so share the result. */
const lastMerged = new WeakMap<PodSpec, { labels: Labels | undefined; spec: PodSpec }>();

function mergedSpec(spec: PodSpec, labels: Labels | undefined): PodSpec {
  const term: Defaulter = (value) => value && merged(value, labels);
  const affinity = only({
    requiredDuringSchedulingIgnoredDuringExecution: each(term),
    preferredDuringSchedulingIgnoredDuringExecution: each(only({ podAffinityTerm: term })),
  });
  return only({
    affinity: only({ podAffinity: affinity, podAntiAffinity: affinity }),
    topologySpreadConstraints: each(term),
  })(spec, {}) as PodSpec;
}

/** Idempotent. */
export function withLabelKeysMerged(pod: Pod): Pod {
  if (!mayHaveKeys(pod.spec)) return pod;
  const { labels } = pod.metadata;
  let known = lastMerged.get(pod.spec);
  if (!known || !deepEqual(known.labels, labels)) {
    known = { labels, spec: mergedSpec(pod.spec, labels) };
    lastMerged.set(pod.spec, known);
  }
  return known.spec === pod.spec ? pod : { ...pod, spec: known.spec };
}
