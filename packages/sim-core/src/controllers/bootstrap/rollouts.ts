// Ties a dumped Argo Rollout to its ReplicaSets, whose hashes and templates are not what simsched would make.

import { isReady } from "../../api/conditions.ts";
import { withDefaults } from "../../api/defaults/defaults.ts";
import { mergePatch } from "../../api/patches/merge-patch.ts";
import { isActive } from "../../api/pod/state.ts";
import { controllerOf, ownedBy, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Rollout } from "../../api/shapes/rollout.ts";
import type { Deployment, ReplicaSet } from "../../api/shapes/workloads.ts";
import { countOf, groupBy } from "../../support/collections.ts";
import { templateHash } from "../owned/template.ts";
import { HASH_LABEL, hashOf, SOURCE_ANNOTATION } from "../rollout/replica-sets.ts";
import { sourceOf, withTemplateOf } from "../rollout/workload-ref.ts";
import type { InitialObjects } from "./initial-objects.ts";
import { templateOfPod } from "./template-of-pod.ts";

function resolved(rollout: Rollout, objects: readonly KubeObject[]): Rollout {
  const ref = sourceOf(rollout);
  const source = ref === undefined ? undefined : objects.find((object) => refOf(object) === ref);
  return withTemplateOf(source && withDefaults(source as Deployment), withDefaults(rollout));
}

function rebuildReplicaSets(initial: InitialObjects, rollout: Rollout): void {
  const { name, namespace } = rollout.metadata;
  const isOurs = (pod: Pod) => controllerOf(pod)?.name === `${name}-${pod.metadata.labels?.[HASH_LABEL]}`;
  const pods = initial.store.listIn<Pod>("Pod", namespace).filter((pod) => isActive(pod) && isOurs(pod));
  for (const [hash, members] of groupBy(pods, ({ metadata }) => metadata.labels![HASH_LABEL]!)) {
    if (initial.store.find("ReplicaSet", namespace, `${name}-${hash}`)) continue;
    const [labels, replicas, ready] = [{ [HASH_LABEL]: hash }, members.length, countOf(members, isReady)];
    const selector = mergePatch(rollout.spec.selector, { matchLabels: labels });
    initial.put<ReplicaSet>({
      apiVersion: "apps/v1",
      kind: "ReplicaSet",
      metadata: { name: `${name}-${hash}`, namespace, labels, ownerReferences: [ownedBy(rollout)] },
      spec: { replicas, selector, template: templateOfPod(members[0]!) },
      status: { replicas, readyReplicas: ready, availableReplicas: ready },
    });
  }
}

/** `found` is the cluster before any patch. A status that is up to date is believed over the stored templates. */
export function completeRollout(initial: InitialObjects, given: Rollout, found: readonly KubeObject[]): void {
  const rollout = initial.put(resolved(given, initial.given));
  rebuildReplicaSets(initial, rollout);
  const { observedGeneration, currentPodHash } = rollout.status ?? {};
  const { generation } = rollout.metadata;
  if (generation !== undefined && observedGeneration !== undefined && `${observedGeneration}` !== `${generation}`)
    return;
  const sets = initial.store.childrenOf<ReplicaSet>(refOf(rollout), "ReplicaSet");
  const current = sets.find((set) => hashOf(set) === currentPodHash);
  const original = found.find(
    (object): object is Rollout => object.kind === "Rollout" && refOf(object) === refOf(rollout),
  );
  const hash = templateHash(resolved(original ?? given, found).spec.template);
  if (current) initial.put(mergePatch(current, { metadata: { annotations: { [SOURCE_ANNOTATION]: hash } } }));
}
