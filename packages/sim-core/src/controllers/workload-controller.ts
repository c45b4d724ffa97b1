// What the controller of one kind of workload gives the rest of the simulator.

import type { Pod } from "../api/shapes/pod.ts";
import type { Workload } from "../api/shapes/workloads.ts";
import type { Component } from "../engine/component.ts";
import type { StoreReader } from "../engine/state/store.ts";

export interface WorkloadController<Kind extends Workload = Workload> {
  components: readonly Component[];
  /** How many pods should be running now. */
  desiredPods(store: StoreReader, workload: Kind): number;
  /** Those of its current template, as its status tells. */
  updatedPods(workload: Kind): number;
  /** As `kubectl rollout status` sees it, and only once the controller has acted on the current template. */
  isRolledOut(store: StoreReader, workload: Kind): boolean;
  /** The first thing that it would create: a pod that is tied to no node, or another workload. */
  firstOwnedObject(workload: Kind): Pod | Workload;
  /** Its service account in `kube-system`, or a whole user name. */
  requester: string;
}
