// The controller of each kind of workload.

import type { Pod } from "../api/shapes/pod.ts";
import type { Workload } from "../api/shapes/workloads.ts";
import { isPod } from "../api/workload.ts";
import type { Component } from "../engine/component.ts";
import type { StoreReader } from "../engine/state/store.ts";
import { standInController } from "./bootstrap/stand-in.ts";
import { daemonSets } from "./daemon-set/workload.ts";
import { deployments } from "./deployment/workload.ts";
import { cronJobs, jobs } from "./job/workload.ts";
import { garbageCollector } from "./owned/garbage-collector.ts";
import { orphans } from "./owned/orphans.ts";
import { refusals } from "./owned/refusals.ts";
import { replicaSets } from "./replica-set/workload.ts";
import { rollouts } from "./rollout/workload.ts";
import { statefulSets } from "./stateful-set/workload.ts";
import type { WorkloadController } from "./workload-controller.ts";

/** A resized ReplicaSet wakes its own controller first, which is usually the quicker one in a real cluster too. */
const CONTROLLERS: { [Name in Workload["kind"]]: WorkloadController<Extract<Workload, { kind: Name }>> } = {
  ReplicaSet: replicaSets,
  Deployment: deployments,
  StatefulSet: statefulSets,
  DaemonSet: daemonSets,
  Job: jobs,
  CronJob: cronJobs,
  Rollout: rollouts,
};

const controllerFor = ({ kind }: Workload): WorkloadController => CONTROLLERS[kind];

export const workloadComponents = (): Component[] => [
  ...Object.values(CONTROLLERS).flatMap(({ components }) => components),
  standInController,
  orphans,
  garbageCollector,
  refusals,
];

export const desiredPods = (store: StoreReader, workload: Workload): number =>
  controllerFor(workload).desiredPods(store, workload);

export const updatedPods = (workload: Workload): number => controllerFor(workload).updatedPods(workload);

export const isRolledOut = (store: StoreReader, workload: Workload): boolean =>
  controllerFor(workload).isRolledOut(store, workload);

/** The first pod that a workload would lead to, its controller, and who asks. */
export function samplePodOf(owner: Workload): { pod: Pod; owner: Workload; requester: string } {
  const { firstOwnedObject, requester } = controllerFor(owner);
  const child = firstOwnedObject(owner);
  return isPod(child) ? { pod: child, owner, requester } : samplePodOf(child);
}
