// Each workload's pods at the end of a run.

import { isReady } from "../../api/conditions.ts";
import { holdsNode, isActive, isUnscheduled } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import { desiredPods, updatedPods } from "../../controllers/workloads.ts";
import type { Component } from "../../engine/component.ts";
import { topWorkloads, workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { countOf, groupBy, sumOf } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";

export interface WorkloadSummary {
  desired: number;
  ready: number;
  unscheduled: number;
  /** As in the workload's status. */
  updated: number;
  /** Pods that existed just before the first timeline entry, and are gone. */
  replaced: number;
  /** Bound, unfinished pods per node. */
  nodes: Record<string, number>;
}

const originalPods = new Table<readonly Pod[]>("original-pods", { fingerprint: false });

/** Notes which pods there are just before that instant. */
export function originalPodsRecorder(atMs: number): Component {
  const name = "original-pods";
  return {
    name,
    immediate: true,
    passive: true,
    start: (world) => world.wakeAt(name, "", atMs),
    step(_, world) {
      for (const [workload, pods] of podsByWorkload(world, topWorkloadsByRef(world)))
        originalPods.set(world, workload, pods);
    },
  };
}

const topWorkloadsByRef = ({ store }: World) =>
  new Map(topWorkloads(store).map((workload) => [refOf(workload), workload]));

/** Bare pods and the pods of custom controllers are listed too, under what `workloadOf` calls them. */
function podsByWorkload({ store }: World, workloads: ReadonlyMap<Ref, Workload>): Map<Ref, Pod[]> {
  const groups = new Map<Ref, Pod[]>();
  for (const ref of workloads.keys()) groups.set(ref, store.podsOf(ref));
  if (sumOf(groups.values(), ({ length }) => length) === store.count("Pod")) return groups;
  return new Map([...groups, ...groupBy(store.list<Pod>("Pod"), (pod) => workloadOf(store, pod))]);
}

export function summarizeWorkloads(world: World): Record<Ref, WorkloadSummary> {
  const { store } = world;
  const workloads = topWorkloadsByRef(world);
  const isGone = (pod: Pod) => {
    const namesake = store.get(refOf(pod));
    return !namesake || namesake.metadata.uid !== pod.metadata.uid;
  };

  function summarize(ref: Ref, pods: Pod[]): WorkloadSummary {
    const workload = workloads.get(ref);
    const bound = pods.filter(holdsNode);
    const byNode = groupBy(bound.map(({ spec }) => spec.nodeName!).sort(), String);
    return {
      desired: workload ? desiredPods(store, workload) : countOf(pods, isActive),
      ready: countOf(bound, isReady),
      unscheduled: countOf(pods, isUnscheduled),
      updated: workload ? updatedPods(workload) : countOf(pods, isActive),
      replaced: countOf(originalPods.get(world, ref) ?? [], isGone),
      nodes: Object.fromEntries([...byNode].map(([name, { length }]) => [name, length])),
    };
  }

  const groups = [...podsByWorkload(world, workloads)].sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(groups.map(([ref, pods]) => [ref, summarize(ref, pods)]));
}
