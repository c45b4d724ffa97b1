// Karpenter first takes a pod's preferences as rules, and gives them up one at a time when the pod fits nowhere.

import type { Toleration } from "../../../api/shapes/node.ts";
import type { PodSpec } from "../../../api/shapes/pod.ts";
import { PREFERRED, REQUIRED } from "../../../api/well-known.ts";
import { memoByIdentity } from "../../../support/memo.ts";
import { Requirements } from "./requirements.ts";

const AFFINITIES = ["podAffinity", "podAntiAffinity", "nodeAffinity"] as const;
const SOFT_TAINTS: Toleration = { operator: "Exists", effect: "PreferNoSchedule" };

const heaviestFirst = <Term extends { weight: number }>(terms: readonly Term[] = []) =>
  terms.toSorted((a, b) => b.weight - a.weight);

const withAffinity = (spec: PodSpec, kind: (typeof AFFINITIES)[number], fields: object): PodSpec => ({
  ...spec,
  affinity: { ...spec.affinity, [kind]: { ...spec.affinity?.[kind], ...fields } },
});

export const requiredNodeTermsOf = ({ affinity }: PodSpec) =>
  affinity?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [];

/** Undefined when nothing is left to give up. */
export const relaxed = memoByIdentity((spec: PodSpec): PodSpec | undefined => {
  const [, ...nodeSelectorTerms] = requiredNodeTermsOf(spec);
  if (nodeSelectorTerms.length > 0) return withAffinity(spec, "nodeAffinity", { [REQUIRED]: { nodeSelectorTerms } });
  for (const kind of AFFINITIES) {
    const [heaviest, ...others] = heaviestFirst<{ weight: number }>(spec.affinity?.[kind]?.[PREFERRED]);
    if (heaviest) return withAffinity(spec, kind, { [PREFERRED]: others });
  }
  const spreads = spec.topologySpreadConstraints ?? [];
  const soft = spreads.findIndex(({ whenUnsatisfiable }) => whenUnsatisfiable === "ScheduleAnyway");
  // The last one takes its place, which decides what is given up next.
  if (soft >= 0) return { ...spec, topologySpreadConstraints: spreads.with(soft, spreads.at(-1)!).slice(0, -1) };
  return undefined;
});

export const toleratingSoftTaints = memoByIdentity(
  (spec: PodSpec): PodSpec =>
    spec.tolerations?.includes(SOFT_TAINTS)
      ? spec
      : { ...spec, tolerations: [...(spec.tolerations ?? []), SOFT_TAINTS] },
);

/** For `preference-policy: Ignore`. */
export const withoutPreferences = memoByIdentity(
  (spec: PodSpec): PodSpec => ({
    ...AFFINITIES.reduce((left, kind) => withAffinity(left, kind, { [PREFERRED]: [] }), spec),
    topologySpreadConstraints: spec.topologySpreadConstraints?.filter(
      ({ whenUnsatisfiable }) => whenUnsatisfiable === "DoNotSchedule",
    ),
  }),
);

/** One for each required term of its node affinity, of which a node must meet any. */
export const nodeAlternativesOf = memoByIdentity((spec: PodSpec): Requirements[] => {
  const selected = spec.nodeSelector ? Requirements.ofLabels(spec.nodeSelector) : Requirements.NONE;
  const terms = requiredNodeTermsOf(spec);
  return terms.length > 0 ? terms.map((term) => selected.and(Requirements.of(term.matchExpressions))) : [selected];
});

/** Only the first required term counts, until it is given up. */
export const strictRequirementsOf = (spec: PodSpec): Requirements => nodeAlternativesOf(spec)[0]!;

export const nodeRequirementsOf = memoByIdentity((spec: PodSpec): Requirements => {
  const [heaviest] = heaviestFirst(spec.affinity?.nodeAffinity?.[PREFERRED]);
  return strictRequirementsOf(spec).and(Requirements.of(heaviest?.preference.matchExpressions));
});
