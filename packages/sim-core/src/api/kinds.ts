// The kinds that simsched knows, with the names that kubectl has for them.

import { BUILT_IN_KINDS } from "./generated/kinds.ts";
import type { KubeObject } from "./shapes/meta.ts";
import { WORKLOAD_KINDS } from "./workload-kind.ts";

export interface KindInfo {
  kind: string;
  apiVersion: string;
  /** The API group; empty for the core group. */
  group: string;
  plural: string;
  namespaced: boolean;
}

/** Per API version, `Kind` or `Kind:shortName`. A `*` marks a cluster-scoped kind. */
const ADD_ON_KINDS: Record<string, string> = {
  "autoscaling.k8s.io/v1": "VerticalPodAutoscaler:vpa",
  "keda.sh/v1alpha1": "ScaledObject:so",
  "argoproj.io/v1alpha1": "Rollout:ro",
  "descheduler/v1alpha2": "*DeschedulerPolicy",
  "kyverno.io/v1": "*ClusterPolicy:cpol Policy:pol",
  "kyverno.io/v2": "PolicyException:polex",
  "policies.kyverno.io/v1": `*ValidatingPolicy:vpol *MutatingPolicy:mpol *GeneratingPolicy:gpol *DeletingPolicy:dpol
    *ImageValidatingPolicy:ivpol NamespacedValidatingPolicy NamespacedMutatingPolicy`,
  "karpenter.sh/v1": "*NodePool *NodeClaim",
  "karpenter.sh/v1alpha1": "*NodeOverlay",
  "karpenter.k8s.aws/v1": "*EC2NodeClass:ec2nc",
  "karpenter.azure.com/v1beta1": "*AKSNodeClass",
  "eks.amazonaws.com/v1": "*NodeClass",
};

/** The simulation acts on these, so where it has none there are none. Of other kinds it knows only what it was given. */
export const SIMULATED_KINDS: ReadonlySet<string> = new Set([
  ...WORKLOAD_KINDS,
  ..."Pod Node Namespace LimitRange ResourceQuota PodDisruptionBudget PriorityClass RuntimeClass".split(" "),
  ..."PersistentVolume PersistentVolumeClaim StorageClass HorizontalPodAutoscaler VerticalPodAutoscaler".split(" "),
]);

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

export const versionOf = (apiVersion: string): string => apiVersion.slice(apiVersion.indexOf("/") + 1);

/** The resource name, by the rule that API servers use when a kind declares none. */
export function pluralOf(kind: string): string {
  const lower = kind.toLowerCase();
  if (lower.endsWith("endpoints")) return lower;
  return lower.endsWith("s") ? `${lower}es` : `${lower.replace(/([^aeiou])y$/, "$1ie")}s`;
}

const addOnKinds = Object.entries(ADD_ON_KINDS).flatMap(([apiVersion, entries]) =>
  entries.split(/\s+/).map((entry) => {
    const [kind = "", ...shortNames] = entry.replace("*", "").split(":");
    return { kind, apiVersion, plural: pluralOf(kind), namespaced: !entry.startsWith("*"), shortNames };
  }),
);

const byName = new Map<string, KindInfo>();
for (const { kind, apiVersion, plural, namespaced, shortNames } of [...BUILT_IN_KINDS, ...addOnKinds]) {
  const info = { kind, apiVersion, group: groupOf(apiVersion), plural, namespaced };
  for (const name of [kind, kind.toLowerCase(), plural, ...shortNames]) byName.set(name, info);
}

export const KNOWN_KINDS: readonly KindInfo[] = [...new Set(byName.values())];

/** By kind, plural or short name, in any letter case. */
export const kindNamed = (name: string): KindInfo | undefined => byName.get(name) ?? byName.get(name.toLowerCase());

/** False for a custom resource that only shares a known kind's name, such as Longhorn's `Node`. */
export function isKnownKind({ apiVersion, kind }: Pick<KubeObject, "apiVersion" | "kind">): boolean {
  const info = kindNamed(kind);
  return info?.kind === kind && (info.apiVersion === apiVersion || info.group === groupOf(apiVersion));
}

/** Without the group that tells it from another kind of its name. */
export const bareKind = (kind: string): string => kind.split(".")[0]!;
