// Keeps a `SchedulerCache` current with the store.

import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Change, Index } from "../engine/component.ts";
import { assignedNodeOf, isSameForScheduling, nominatedNodeOf } from "./cache/assignment.ts";
import { visitingOrder } from "./cache/node-order.ts";
import { SchedulerCache } from "./cache/scheduler-cache.ts";
import { CONSULTED_KINDS } from "./plugins/default-plugins.ts";

function applyPodChange(before: Pod | undefined, after: Pod | undefined, cache: SchedulerCache): void {
  const left = assignedNodeOf(before);
  const taken = assignedNodeOf(after);
  if (left !== undefined && left === taken && isSameForScheduling(before!, after!)) {
    cache.refreshPod(before!, after!, left);
    return;
  }
  if (left !== undefined) cache.removePod(before!, left);
  if (taken !== undefined) cache.addPod(after!, taken);
  const wasNominated = nominatedNodeOf(before);
  const isNominated = nominatedNodeOf(after);
  if (wasNominated) cache.setNominated(before!, wasNominated, false);
  if (isNominated) cache.setNominated(after!, isNominated, true);
}

function outdate(_change: unknown, cache: SchedulerCache): void {
  cache.version = {};
}

export const schedulerCache: Index<SchedulerCache> = {
  declaresReads: true,
  build({ store, features }) {
    const nodes = store.list<Node>("Node");
    const cache = new SchedulerCache(features, nodes.length + 1);
    // Slots in the order of the search, which then reads memory from front to back.
    for (const position of visitingOrder(nodes)) cache.setNode(nodes[position]!.metadata.name, nodes[position]);
    for (const pod of store.list<Pod>("Pod")) applyPodChange(undefined, pod, cache);
    return cache;
  },
  watches: {
    ...Object.fromEntries(CONSULTED_KINDS.map((kind) => [kind, outdate])),
    Node: ({ object, after }: Change<Node>, cache) => cache.setNode(object.metadata.name, after),
    Pod: ({ before, after }: Change<Pod>, cache) => applyPodChange(before, after, cache),
  },
  fork: (cache) => new SchedulerCache(cache),
};
