// How far a workload is from what it should be, as its status and `kubectl rollout status` tell it.

import { hasCondition } from "../api/conditions.ts";
import { isActive } from "../api/pod/state.ts";
import { refOf } from "../api/ref.ts";
import type { Node } from "../api/shapes/node.ts";
import type { DaemonSet, Deployment, Job, StatefulSet, Workload } from "../api/shapes/workloads.ts";
import type { StoreReader } from "../engine/state/store.ts";
import { countOf } from "../support/collections.ts";
import { placementOn } from "./daemon-set/placement.ts";
import { generationsOf } from "./deployment/replica-sets.ts";
import { countsOf, isComplete } from "./deployment/status.ts";
import { podsWanted } from "./job/job-state.ts";
import { historyOf, labelOf, revisionFor, revisionOfPod } from "./owned/revisions.ts";
import { partitionOf, updatesItself } from "./stateful-set/members.ts";

/** How many pods should be running now. */
export function desiredPods(store: StoreReader, workload: Workload): number {
  switch (workload.kind) {
    case "DaemonSet":
      return countOf(store.list<Node>("Node"), (node) => placementOn(workload, node) === "run");
    case "Job":
      return podsWanted(workload);
    case "CronJob":
      return store.childrenOf<Job>(refOf(workload), "Job").reduce((total, job) => total + podsWanted(job), 0);
    default:
      return workload.spec.replicas;
  }
}

export function updatedPods(workload: Workload): number {
  switch (workload.kind) {
    case "DaemonSet":
      return workload.status?.updatedNumberScheduled ?? 0;
    case "ReplicaSet":
      return workload.status?.replicas ?? 0;
    case "Job":
      return workload.status?.active ?? 0;
    case "CronJob":
      return 0;
    default:
      return workload.status?.updatedReplicas ?? 0;
  }
}

function isDeploymentRolledOut(store: StoreReader, deployment: Deployment): boolean {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = deployment.status ?? {};
  if ([replicas, updatedReplicas, availableReplicas].some((count) => count !== deployment.spec.replicas)) return false;
  // The status may still be that of the last template.
  const generations = generationsOf(store, deployment);
  return generations.current !== undefined && isComplete(deployment, countsOf(generations));
}

function isStatefulSetRolledOut(store: StoreReader, set: StatefulSet): boolean {
  const { readyReplicas = 0, updatedReplicas = 0, updateRevision } = set.status ?? {};
  const { replicas } = set.spec;
  if (readyReplicas < replicas || updatedReplicas < replicas - (updatesItself(set) ? partitionOf(set) : 0))
    return false;
  const revision = revisionFor(historyOf(store, set), set);
  return revision !== undefined && labelOf(revision) === updateRevision;
}

function isDaemonSetRolledOut(store: StoreReader, set: DaemonSet): boolean {
  const { desiredNumberScheduled: desired, updatedNumberScheduled = 0, numberAvailable = 0 } = set.status ?? {};
  if (desired === undefined || updatedNumberScheduled < desired || numberAvailable < desired) return false;
  const history = historyOf(store, set);
  const revision = revisionFor(history, set);
  if (!revision || revision !== history.at(-1)) return false;
  const isUpdated = (label: string | undefined) => label === labelOf(revision);
  return countOf(store.podsOf(refOf(set)), (pod) => isActive(pod) && isUpdated(revisionOfPod(pod))) >= desired;
}

/** True only once the controller has acted on the current template. A Job is rolled out when it is complete. */
export function isRolledOut(store: StoreReader, workload: Workload): boolean {
  switch (workload.kind) {
    case "Deployment":
      return isDeploymentRolledOut(store, workload);
    case "StatefulSet":
      return isStatefulSetRolledOut(store, workload);
    case "DaemonSet":
      return isDaemonSetRolledOut(store, workload);
    case "ReplicaSet":
      return workload.status?.availableReplicas === workload.spec.replicas;
    case "Job":
      return hasCondition(workload, "Complete");
    case "CronJob":
      return true;
  }
}
