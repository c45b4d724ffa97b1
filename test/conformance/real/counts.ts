// What a real cluster holds at the end, counted without the simulator's help.

import { conditionOf, isReady } from "@simsched/core/api/conditions";
import { holdsNode, isUnscheduled } from "@simsched/core/api/pod/state";
import { controllerRefOf, type Ref, refOf } from "@simsched/core/api/ref";
import type { Pod } from "@simsched/core/api/shapes/pod";
import type { Workload } from "@simsched/core/api/shapes/workloads";
import { countOf, groupBy } from "@simsched/core/support/collections";
import type { FinalState } from "../ending.ts";
import type { Mirror } from "./mirror.ts";

export type PodsByWorkload = Map<Ref | undefined, Pod[]>;

const UPDATED_FIELDS: Record<string, string> = {
  DaemonSet: "updatedNumberScheduled",
  ReplicaSet: "replicas",
  Job: "active",
};

export function podsByWorkload(mirror: Mirror): PodsByWorkload {
  const deployments = new Map<Ref | undefined, Ref | undefined>(
    mirror.list("ReplicaSet").map((set) => [refOf(set), controllerRefOf(set)]),
  );
  return groupBy(mirror.list<Pod>("Pod"), (pod) => deployments.get(controllerRefOf(pod)) ?? controllerRefOf(pod));
}

export function finalStateOf(mirror: Mirror, originals: PodsByWorkload): FinalState {
  const current = podsByWorkload(mirror);
  const living = new Set(mirror.list("Pod").map(({ metadata }) => metadata.uid));
  return {
    list: (kind) => mirror.list(kind),
    whyUnscheduled: (pod) => conditionOf(pod, "PodScheduled")?.message,
    countsOf(workload: Workload) {
      const pods = current.get(refOf(workload)) ?? [];
      const byNode = groupBy(pods.filter(holdsNode), ({ spec }) => spec.nodeName!);
      const status = workload.status as Record<string, number | undefined>;
      return {
        ready: countOf(pods, isReady),
        unscheduled: countOf(pods, isUnscheduled),
        updated: status[UPDATED_FIELDS[workload.kind] ?? "updatedReplicas"] ?? 0,
        replaced: countOf(originals.get(refOf(workload)) ?? [], ({ metadata }) => !living.has(metadata.uid)),
        nodes: Object.fromEntries([...byNode].map(([node, { length }]) => [node, length])),
      };
    },
  };
}
