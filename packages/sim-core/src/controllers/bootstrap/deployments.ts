// Gives a Deployment the ReplicaSets that the input leaves out, so that its pods neither double nor roll.

import { conditionOf, isReady } from "../../api/conditions.ts";
import { withMetadata } from "../../api/edits.ts";
import { isActive } from "../../api/pod/state.ts";
import { controllerOf, ownedBy, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Deployment, ReplicaSet } from "../../api/shapes/workloads.ts";
import { countOf, groupBy } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { generationsOf, newReplicaSet, numberIn, REVISION_ANNOTATION } from "../deployment/replica-sets.ts";
import { countsOf } from "../deployment/status.ts";
import { withController } from "../owned/orphans.ts";
import { TEMPLATE_HASH_LABEL, templateHash, withLabel } from "../owned/template.ts";
import type { InitialObjects } from "./initial-objects.ts";
import { templateOfPod } from "./template-of-pod.ts";

/** Keeps a rebuilt template from ever being taken for the current one. */
const REBUILT_ANNOTATION = "simsched/rebuilt-revision";

export const firstCreated = (pods: readonly Pod[]): string =>
  pods.map(({ metadata }) => metadata.creationTimestamp ?? "").sort()[0]!;

/** False when the spec has changed since the controller last looked. */
export function isObserved({ metadata: { generation }, status }: KubeObject): boolean {
  const { observedGeneration } = (status ?? {}) as { observedGeneration?: number };
  return generation === undefined || observedGeneration === undefined || observedGeneration >= generation;
}

function sized(set: ReplicaSet, replicas: number, ready: number, creationTimestamp: string): ReplicaSet {
  return {
    ...set,
    metadata: { ...set.metadata, creationTimestamp },
    spec: { ...set.spec, replicas },
    status: { replicas, readyReplicas: ready, availableReplicas: ready },
  };
}

/** The ReplicaSet of a Deployment that runs that many pods and has nothing else. */
export function soleReplicaSet(initial: InitialObjects, deployment: Deployment, pods: number): ReplicaSet {
  const set = newReplicaSet(deployment, templateHash(deployment.spec.template), 1, pods);
  return initial.put(sized(set, pods, pods, initial.birthOf(deployment, deployment.spec.minReadySeconds)));
}

/** Of the names of missing ReplicaSets, oldest first, the one that has the Deployment's template. */
function currentAmong(initial: InitialObjects, deployment: Deployment, names: string[]): string | undefined {
  const { replicas, updatedReplicas } = deployment.status ?? {};
  if (generationsOf(initial.store, deployment).current || !isObserved(deployment)) return undefined;
  if (replicas && !updatedReplicas && conditionOf(deployment, "Progressing")) return undefined;
  const told = /^ReplicaSet "(.+)"/.exec(conditionOf(deployment, "Progressing")?.message ?? "")?.[1];
  return names.find((name) => name === told) ?? names.at(-1);
}

/** `unowned` are the pods that it selects and whose ReplicaSet is missing, or that name none. */
export function rebuildReplicaSets(initial: InitialObjects, deployment: Deployment, unowned: readonly Pod[]): void {
  const prefix = `${deployment.metadata.name}-`;
  const hashOf = (pod: Pod) => pod.metadata.labels?.[TEMPLATE_HASH_LABEL] ?? templateHash(deployment.spec.template);
  const nameOf = (pod: Pod) =>
    controllerOf(pod)?.kind === "ReplicaSet" ? controllerOf(pod)!.name : prefix + hashOf(pod);
  const groups = [...groupBy(unowned, nameOf)].sort(([, a], [, b]) => compareText(firstCreated(a), firstCreated(b)));
  const current = currentAmong(
    initial,
    deployment,
    groups.map(([name]) => name),
  );
  const newest = Math.max(numberIn(deployment, REVISION_ANNOTATION) ?? 0, groups.length);

  for (const [position, [name, pods]] of groups.entries()) {
    const hash = hashOf(pods[0]!);
    let source = deployment;
    if (name !== current) {
      const { metadata, spec } = templateOfPod(pods[0]!);
      const annotations = { ...metadata?.annotations, [REBUILT_ANNOTATION]: hash };
      source = {
        ...deployment,
        spec: { ...deployment.spec, template: { metadata: { ...metadata, annotations }, spec } },
      };
    }
    const made = newReplicaSet(source, hash, name === current ? newest : position + 1, 0);
    const active = pods.filter(isActive);
    const createdAt = firstCreated(pods) || initial.birthOf(deployment);
    const named = withMetadata(made, { name });
    const set =
      initial.store.get<ReplicaSet>(refOf(named)) ??
      initial.put(sized(named, active.length, countOf(active, isReady), createdAt));
    for (const pod of pods) {
      const owned = controllerOf(pod)?.kind === "ReplicaSet" ? pod : withController(pod, ownedBy(set));
      initial.put(withLabel(owned, TEMPLATE_HASH_LABEL, hash));
    }
  }
}

export function giveDeploymentStatus(initial: InitialObjects, deployment: Deployment): void {
  if (deployment.status?.replicas !== undefined) return;
  initial.put({
    ...deployment,
    status: { ...deployment.status, ...countsOf(generationsOf(initial.store, deployment)) },
  });
}
