// What a pod takes of a node, and what a node has left, for arguments that count room.

import { type Amounts, amountsOf } from "../api/pod/resources.ts";
import { holdsNode } from "../api/pod/state.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { StoreReader } from "../engine/state/store.ts";
import { schedulingRequestsOf } from "../scheduler/cache/pod-requests.ts";
import { mayBeDisk } from "../scheduler/plugins/volumes/disks.ts";
import { countOf } from "../support/collections.ts";
import { valuesOfField } from "../support/walk.ts";

/** Those of all drivers count as one resource, against the lowest of a node's limits. */
export const DISKS = "attached volumes";

export function needsOf(pod: Pod): Amounts {
  const { cpuMilli, memoryBytes, others } = schedulingRequestsOf(pod);
  return {
    ...others,
    cpu: cpuMilli,
    memory: memoryBytes,
    pods: 1,
    [DISKS]: countOf(pod.spec.volumes ?? [], mayBeDisk),
  };
}

export function freeRoomOf(store: StoreReader, node: Node, pods = store.podsOn(node.metadata.name)): Amounts {
  const limits = valuesOfField(store.get(`CSINode/${node.metadata.name}`)?.spec, "count").map(Number);
  const free: Amounts = { ...amountsOf(node.status?.allocatable), [DISKS]: Math.min(...limits) };
  for (const pod of pods.filter(holdsNode)) {
    for (const [resource, amount] of Object.entries(needsOf(pod))) free[resource] = (free[resource] ?? 0) - amount;
  }
  return free;
}

export const fitsIn = (free: Amounts, needs: Amounts): boolean =>
  Object.entries(needs).every(([resource, amount]) => amount === 0 || (free[resource] ?? 0) >= amount);
