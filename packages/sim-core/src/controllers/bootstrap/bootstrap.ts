// Completes what is already there at time 0, so that the controllers find nothing to do that a real cluster's would not.

import { conditionOf, isReady, withCondition } from "../../api/conditions.ts";
import { withStatus } from "../../api/edits.ts";
import { isActive } from "../../api/pod/state.ts";
import { controllerOf, controllerRefOf, ownedBy, refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Rollout } from "../../api/shapes/rollout.ts";
import type { DaemonSet, Deployment, ReplicaSet, StatefulSet, Workload } from "../../api/shapes/workloads.ts";
import { isPod } from "../../api/workload.ts";
import { entryOf, groupBy } from "../../support/collections.ts";
import { unpassedGatesOf } from "../kubelet/readiness-gates.ts";
import { claims, withController } from "../owned/orphans.ts";
import { giveDeploymentStatus, rebuildReplicaSets } from "./deployments.ts";
import { completeHistory } from "./histories.ts";
import { InitialObjects, runningSince } from "./initial-objects.ts";
import { completeRollout } from "./rollouts.ts";
import { addRunningPods } from "./running-pods.ts";
import type { RunningWorkload } from "./running-workload.ts";

const selects = ({ metadata, spec }: Deployment, object: KubeObject) =>
  metadata.namespace === object.metadata.namespace && matchesSelector(spec.selector, object.metadata.labels);

/** The kubelet has yet to notice that a gate's condition is False. */
function withGatesHeeded(pod: Pod): Pod {
  if (!isReady(pod) || !unpassedGatesOf(pod).some((gate) => conditionOf(pod, gate))) return pod;
  const ready = { ...conditionOf(pod, "Ready")!, status: "False", reason: "ReadinessGatesNotReady" } as const;
  return withStatus(pod, { conditions: withCondition(pod.status.conditions, ready) });
}

function withGivenStatus(initial: InitialObjects, object: KubeObject): KubeObject {
  if (!isPod(object)) return object;
  // A real pod always has conditions, so a Running one without them was written by hand, and meant to be well.
  const isSketched = object.status?.phase === "Running" && !object.status.conditions && object.spec.nodeName;
  if (object.status?.phase && !isSketched) return withGatesHeeded(object);
  const assumed = object.spec.nodeName ? runningSince(initial.birthOf(object)) : { phase: "Pending" };
  return { ...object, status: { ...assumed, ...object.status } };
}

function adoptOwnerless(initial: InitialObjects): void {
  const { store } = initial;
  const deployments = store.list<Deployment>("Deployment");
  for (const set of store.list<ReplicaSet>("ReplicaSet")) {
    const owner = !controllerOf(set) && deployments.find((deployment) => selects(deployment, set));
    if (owner) initial.put(withController(set, ownedBy(owner)));
  }
  const claimants = [
    store.list<ReplicaSet>("ReplicaSet"),
    store.list<StatefulSet>("StatefulSet"),
    store.list<DaemonSet>("DaemonSet"),
  ].flat();
  for (const pod of store.list<Pod>("Pod")) {
    const owner = !controllerOf(pod) && isActive(pod) && claimants.find((claimant) => claims(claimant, pod));
    if (owner) initial.put(withController(pod, ownedBy(owner)));
  }
}

/** Pods whose ReplicaSet is missing, by the Deployment that they belong to. */
function podsWithoutReplicaSet({ store }: InitialObjects): Map<Deployment, Pod[]> {
  const deployments = store.list<Deployment>("Deployment");
  // Beside a Deployment's own pods, an ownerless one is somebody's copy, and Kubernetes leaves it alone.
  const bare = new Set(
    deployments.filter((deployment) => store.childrenOf(refOf(deployment), "ReplicaSet").length === 0),
  );
  const unowned = new Map<Deployment, Pod[]>();
  const add = (deployment: Deployment | undefined, pod: Pod) =>
    deployment && entryOf(unowned, deployment, () => []).push(pod);
  const byOwner = groupBy(store.list<Pod>("Pod"), controllerRefOf);
  for (const [ownerRef, pods] of byOwner) {
    const { kind, name = "" } = controllerOf(pods[0]!) ?? {};
    if (kind !== "Deployment" && (kind !== "ReplicaSet" || store.get(ownerRef!))) continue;
    const deploymentName = kind === "Deployment" ? name : name.slice(0, name.lastIndexOf("-"));
    const deployment = store.find<Deployment>("Deployment", pods[0]!.metadata.namespace, deploymentName);
    for (const pod of pods) add(deployment, pod);
    if (deployment) bare.delete(deployment);
  }
  const empty = [...bare];
  for (const pod of byOwner.get(undefined)?.filter(isActive) ?? [])
    add(
      empty.find((deployment) => selects(deployment, pod)),
      pod,
    );
  return unowned;
}

/** `declared` holds further objects among which to look for storage classes, such as those created at time 0. */
export function bootstrapWorkloads(
  existing: readonly KubeObject[],
  running: readonly RunningWorkload[],
  epochMs: number,
  declared: readonly KubeObject[] = [],
  unpatched = existing,
): KubeObject[] {
  const initial = new InitialObjects([...existing, ...declared], epochMs);
  const { store } = initial;
  for (const object of existing) initial.put(withGivenStatus(initial, object));
  for (const { workload, nodeNames } of running) addRunningPods(initial, store.get<Workload>(workload)!, nodeNames);
  adoptOwnerless(initial);
  for (const [deployment, unowned] of podsWithoutReplicaSet(initial)) rebuildReplicaSets(initial, deployment, unowned);
  for (const deployment of store.list<Deployment>("Deployment")) giveDeploymentStatus(initial, deployment);
  for (const set of [...store.list<StatefulSet>("StatefulSet"), ...store.list<DaemonSet>("DaemonSet")])
    completeHistory(initial, set);
  for (const rollout of store.list<Rollout>("Rollout")) completeRollout(initial, rollout, unpatched);
  return initial.all();
}
