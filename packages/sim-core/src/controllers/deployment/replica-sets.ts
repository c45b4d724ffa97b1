// A Deployment's ReplicaSets, and what it records on them.

import { ownedBy, refOf } from "../../api/ref.ts";
import type { KubeObject, LabelSelector, Labels } from "../../api/shapes/meta.ts";
import type { PodTemplate } from "../../api/shapes/pod.ts";
import type { Deployment, ReplicaSet } from "../../api/shapes/workloads.ts";
import { LAST_APPLIED_ANNOTATION } from "../../api/well-known.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { sumOf } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { memoByIdentityAndText } from "../../support/memo.ts";
import { isSameTemplate, TEMPLATE_HASH_LABEL, withTemplateLabels } from "../owned/template.ts";
import { mostPodsOf } from "./bounds.ts";

export const REVISION_ANNOTATION = "deployment.kubernetes.io/revision";
export const DESIRED_ANNOTATION = "deployment.kubernetes.io/desired-replicas";
export const MOST_PODS_ANNOTATION = "deployment.kubernetes.io/max-replicas";

export function numberIn({ metadata }: KubeObject, annotation: string): number | undefined {
  const value = Number(metadata.annotations?.[annotation]);
  return Number.isInteger(value) ? value : undefined;
}

export const revisionOf = (set: ReplicaSet): number => numberIn(set, REVISION_ANNOTATION) ?? 0;
export const sizeOf = (set: ReplicaSet): number => set.spec.replicas;
export const availableIn = (set: ReplicaSet): number => set.status?.availableReplicas ?? 0;
export const totalSize = (sets: readonly ReplicaSet[]): number => sumOf(sets, sizeOf);

export const olderFirst = (a: ReplicaSet, b: ReplicaSet): number =>
  compareText(a.metadata.creationTimestamp ?? "", b.metadata.creationTimestamp ?? "") || revisionOf(a) - revisionOf(b);

export interface Generations {
  /** The one with the Deployment's template, if it exists yet. */
  current: ReplicaSet | undefined;
  /** Oldest first. */
  old: ReplicaSet[];
  /** The old ones, then the current one. */
  all: ReplicaSet[];
}

export const generationsFrom = (current: ReplicaSet | undefined, old: ReplicaSet[]): Generations => ({
  current,
  old,
  all: current ? old.toSpliced(old.length, 0, current) : old,
});

export function generationsOf(store: StoreReader, deployment: Deployment): Generations {
  const sets = store.childrenOf<ReplicaSet>(refOf(deployment), "ReplicaSet").sort(olderFirst);
  const at = sets.findIndex(({ spec }) => isSameTemplate(spec.template, deployment.spec.template));
  return at < 0 ? generationsFrom(undefined, sets) : generationsFrom(sets[at], sets.toSpliced(at, 1));
}

/** Lets a later reconcile tell that the Deployment has been scaled, and by what factor. */
export const sizeAnnotations = (deployment: Deployment): Labels => ({
  [DESIRED_ANNOTATION]: `${deployment.spec.replicas}`,
  [MOST_PODS_ANNOTATION]: `${mostPodsOf(deployment)}`,
});

const hashedTemplate = memoByIdentityAndText((template: PodTemplate, hash) =>
  withTemplateLabels(template, { [TEMPLATE_HASH_LABEL]: hash }),
);

const hashedSelector = memoByIdentityAndText((selector: LabelSelector, hash) => ({
  ...selector,
  matchLabels: { ...selector.matchLabels, [TEMPLATE_HASH_LABEL]: hash },
}));

export function newReplicaSet(deployment: Deployment, hash: string, revision: number, replicas: number): ReplicaSet {
  const { name, namespace, annotations: { [LAST_APPLIED_ANNOTATION]: _, ...inherited } = {} } = deployment.metadata;
  const { selector, minReadySeconds } = deployment.spec;
  const template = hashedTemplate(deployment.spec.template, hash);
  return {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    metadata: {
      name: `${name}-${hash}`,
      namespace,
      labels: template.metadata?.labels,
      annotations: { ...inherited, ...sizeAnnotations(deployment), [REVISION_ANNOTATION]: `${revision}` },
      ownerReferences: [ownedBy(deployment)],
    },
    spec: { replicas, minReadySeconds, selector: hashedSelector(selector, hash), template },
  };
}
