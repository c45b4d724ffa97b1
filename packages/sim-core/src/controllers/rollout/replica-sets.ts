// A Rollout's ReplicaSets, and the part that each plays.

import { mergePatch } from "../../api/patches/merge-patch.ts";
import { ownedBy, refOf } from "../../api/ref.ts";
import type { PodTemplate, TemplateMeta } from "../../api/shapes/pod.ts";
import type { Rollout } from "../../api/shapes/rollout.ts";
import type { ReplicaSet } from "../../api/shapes/workloads.ts";
import { PREFERRED, REQUIRED } from "../../api/well-known.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import { edited } from "../../support/edit.ts";
import { numberIn, olderFirst, sizeOf } from "../deployment/replica-sets.ts";
import { isSameTemplate, templateHash, withTemplateLabels } from "../owned/template.ts";

export const HASH_LABEL = "rollouts-pod-template-hash";
export const REVISION_ANNOTATION = "rollout.argoproj.io/revision";
/** On a ReplicaSet of a dump: simsched's hash of the template that Argo made it from. */
export const SOURCE_ANNOTATION = "simsched/rollout-template";

export interface Sets {
  /** The one of the Rollout's template. */
  current: ReplicaSet | undefined;
  /** The one that was last promoted, unless that is the current one. */
  stable: ReplicaSet | undefined;
  others: ReplicaSet[];
  all: ReplicaSet[];
}

export const hashOf = ({ metadata }: ReplicaSet): string => metadata.labels?.[HASH_LABEL] ?? metadata.name;

export const revisionOf = (set: ReplicaSet): number => numberIn(set, REVISION_ANNOTATION) ?? 0;

export const strategyOf = ({ spec: { strategy } }: Rollout) => strategy.blueGreen ?? strategy.canary ?? {};

const isMadeFrom = (set: ReplicaSet, template: PodTemplate) =>
  (set.metadata.annotations?.[SOURCE_ANNOTATION] ?? hashOf(set)) === templateHash(template) ||
  isSameTemplate(set.spec.template, withTemplateLabels(template, { [HASH_LABEL]: hashOf(set) }));

export function setsOf(store: StoreReader, rollout: Rollout): Sets {
  const all = store.childrenOf<ReplicaSet>(refOf(rollout), "ReplicaSet").sort(olderFirst);
  const current = all.findLast((set) => isMadeFrom(set, rollout.spec.template));
  // A dump may have the ReplicaSets of a Rollout that only a manifest brings.
  const largest = () => all.filter((set) => sizeOf(set) > 0).sort((a, b) => sizeOf(b) - sizeOf(a))[0];
  const promoted = all.find((set) => hashOf(set) === rollout.status?.stableRS) ?? largest();
  const stable = promoted === current ? undefined : promoted;
  return { current, stable, others: all.filter((set) => set !== current && set !== stable), all };
}

/** The labels and annotations that pods have only while they play that part. */
export function roleMetadata({ spec }: Rollout, role: "new" | "promoted"): TemplateMeta {
  const { canary, blueGreen } = spec.strategy;
  const given =
    role === "new"
      ? (canary?.canaryMetadata ?? blueGreen?.previewMetadata)
      : (canary?.stableMetadata ?? blueGreen?.activeMetadata);
  return given ?? {};
}

function apartFrom(stable: ReplicaSet, rollout: Rollout, template: PodTemplate): PodTemplate {
  const rule = strategyOf(rollout).antiAffinity;
  if (!rule) return template;
  const term = {
    labelSelector: { matchExpressions: [{ key: HASH_LABEL, operator: "In" as const, values: [hashOf(stable)] }] },
    topologyKey: "kubernetes.io/hostname",
  };
  return edited(template, ({ spec }) => {
    const terms = { ...spec.affinity?.podAntiAffinity };
    const weight = rule[PREFERRED]?.weight;
    if (weight === undefined) terms[REQUIRED] = [...(terms[REQUIRED] ?? []), term];
    else terms[PREFERRED] = [...(terms[PREFERRED] ?? []), { weight, podAffinityTerm: term }];
    spec.affinity = { ...spec.affinity, podAntiAffinity: terms };
  });
}

/** It has no replicas yet. */
export function newReplicaSet(rollout: Rollout, stable?: ReplicaSet, revision = 1): ReplicaSet {
  const { name, namespace } = rollout.metadata;
  const { selector, minReadySeconds, template: given } = rollout.spec;
  const hash = templateHash(given);
  const labelled = mergePatch(withTemplateLabels(given, { [HASH_LABEL]: hash }), {
    metadata: roleMetadata(rollout, stable ? "new" : "promoted"),
  });
  const template = stable ? apartFrom(stable, rollout, labelled) : labelled;
  return {
    apiVersion: "apps/v1",
    kind: "ReplicaSet",
    metadata: {
      name: `${name}-${hash}`,
      namespace,
      labels: template.metadata?.labels,
      annotations: { [REVISION_ANNOTATION]: `${revision}` },
      ownerReferences: [ownedBy(rollout)],
    },
    spec: {
      replicas: 0,
      minReadySeconds,
      selector: mergePatch(selector, { matchLabels: { [HASH_LABEL]: hash } }),
      template,
    },
  };
}
