// Keeps count of each workload's Ready pods, so that a trial is judged by what it touched and not by the whole cluster.

import type { Change, Component } from "../../engine/component.ts";
import { workloadOf } from "../../engine/ownership.ts";
import { Table } from "../../engine/table.ts";
import type { World } from "../../engine/world.ts";
import { isServing } from "../../objects/pod-state.ts";
import { isMirrorPod } from "../../objects/pod-traits.ts";
import type { Ref } from "../../objects/ref.ts";
import type { Pod } from "../../objects/shapes/pod.ts";

export interface Service {
  /** Set while it has no Ready pod, having had one. */
  downAtMs?: number;
  /** Of the outages that are over. */
  downtimeMs: number;
}

const UNHARMED: Service = { downtimeMs: 0 };
const serving = new Table<number>("serving-pods", { fingerprint: false });
const touched = new Table<Service>("touched-workloads", { fingerprint: false });

export const servingPods = (world: World, workload: Ref): number => serving.get(world, workload) ?? 0;

/** The workloads whose pods have changed since the record was last cleared. */
export const touchedWorkloads = (world: World): Map<Ref, Service> => new Map(touched.rows(world));

export function clearRecord(world: World): void {
  for (const [workload] of touched.rows(world)) touched.delete(world, workload);
}

function count(world: World, workload: Ref, gained: number, isLoss: boolean): void {
  const service = touched.get(world, workload);
  if (!service) touched.set(world, workload, UNHARMED);
  if (gained === 0) return;
  const { downAtMs, downtimeMs } = service ?? UNHARMED;
  const pods = servingPods(world, workload) + gained;
  serving.set(world, workload, pods);
  if (pods === 0 && isLoss) touched.set(world, workload, { downAtMs: world.nowMs, downtimeMs });
  else if (downAtMs !== undefined) touched.set(world, workload, { downtimeMs: downtimeMs + world.nowMs - downAtMs });
}

export const serviceRecord: Component = {
  name: "service-record",
  watches: {
    Pod({ before, after, object }: Change<Pod>, world) {
      // A static pod is a part of its node.
      if (isMirrorPod(object)) return;
      const [was, is] = [before, after].map((pod) => Number(pod !== undefined && isServing(pod))) as [number, number];
      const workload = workloadOf(world.store, object);
      const changedHands = before && before.metadata.ownerReferences !== object.metadata.ownerReferences;
      const former = changedHands ? workloadOf(world.store, before) : workload;
      if (former !== workload) count(world, former, -was, false);
      count(world, workload, former === workload ? is - was : is, object.status.phase !== "Succeeded");
    },
  },
};
