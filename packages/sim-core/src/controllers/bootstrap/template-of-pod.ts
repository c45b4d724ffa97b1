// The template that a pod was probably made from, for when the input does not have it.

import { withoutTopology } from "../../api/pod/topology-labels.ts";
import type { LabelSelector } from "../../api/shapes/meta.ts";
import type { Pod, PodAffinity, PodTemplate } from "../../api/shapes/pod.ts";

interface Selecting {
  labelSelector?: LabelSelector;
  matchLabelKeys?: string[];
  mismatchLabelKeys?: string[];
}

/** The API server merged these keys into the selector, and refuses a pod that comes with them merged. */
function unmerged<T extends Selecting>(rule: T): T {
  const keys = [...(rule.matchLabelKeys ?? []), ...(rule.mismatchLabelKeys ?? [])];
  if (keys.length === 0 || !rule.labelSelector) return rule;
  const matchExpressions = rule.labelSelector.matchExpressions?.filter(({ key }) => !keys.includes(key));
  return { ...rule, labelSelector: { ...rule.labelSelector, matchExpressions } };
}

const unmergedTerms = (terms: PodAffinity | undefined): PodAffinity | undefined =>
  terms && {
    requiredDuringSchedulingIgnoredDuringExecution: terms.requiredDuringSchedulingIgnoredDuringExecution?.map(unmerged),
    preferredDuringSchedulingIgnoredDuringExecution: terms.preferredDuringSchedulingIgnoredDuringExecution?.map(
      ({ weight, podAffinityTerm }) => ({ weight, podAffinityTerm: unmerged(podAffinityTerm) }),
    ),
  };

/** Leaves out what the scheduler and the built-in admission steps added. What policies added cannot be told. */
export function templateOfPod({ metadata: { labels, annotations }, spec }: Pod): PodTemplate {
  const { nodeName, priority, preemptionPolicy, overhead, affinity, topologySpreadConstraints, ...given } = spec;
  return {
    metadata: { labels: withoutTopology(labels), annotations },
    spec: {
      ...given,
      topologySpreadConstraints: topologySpreadConstraints?.map(unmerged),
      affinity: affinity && {
        ...affinity,
        podAffinity: unmergedTerms(affinity.podAffinity),
        podAntiAffinity: unmergedTerms(affinity.podAntiAffinity),
      },
    },
  };
}
