// Keeps a `Cluster` current with the store.

import { holdsNode, isUnscheduled } from "../../api/pod/state.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Change, Index } from "../../engine/component.ts";
import { Cluster } from "./cluster.ts";
import { visitingOrder } from "./node-order.ts";

export const STORAGE_KINDS = [
  "PersistentVolumeClaim",
  "PersistentVolume",
  "StorageClass",
  "CSINode",
  "CSIDriver",
  "CSIStorageCapacity",
  "VolumeAttachment",
];

/** Plugins read these from the store. */
export const CONSULTED_KINDS = [...STORAGE_KINDS, "Namespace", "Service"];

export const nominatedNodeOf = (pod: Pod | undefined): string | undefined =>
  pod?.status.nominatedNodeName && isUnscheduled(pod) ? pod.status.nominatedNodeName : undefined;

export const heldNodeOf = (pod: Pod | undefined): string | undefined =>
  pod && holdsNode(pod) ? pod.spec.nodeName : undefined;

export const countsTheSame = (before: Pod, after: Pod): boolean =>
  before.spec === after.spec &&
  before.metadata.labels === after.metadata.labels &&
  before.metadata.deletionTimestamp === after.metadata.deletionTimestamp &&
  before.status.containerStatuses === after.status.containerStatuses;

function applyPodChange(before: Pod | undefined, after: Pod | undefined, cluster: Cluster): void {
  const left = heldNodeOf(before);
  const taken = heldNodeOf(after);
  if (left !== undefined && left === taken && countsTheSame(before!, after!)) {
    cluster.refreshPod(before!, after!, left);
    return;
  }
  if (left !== undefined) cluster.removePod(before!, left);
  if (taken !== undefined) cluster.addPod(after!, taken);
  const wasNominated = nominatedNodeOf(before);
  const isNominated = nominatedNodeOf(after);
  if (wasNominated) cluster.setNominated(before!, wasNominated, false);
  if (isNominated) cluster.setNominated(after!, isNominated, true);
}

function outdate(_change: unknown, cluster: Cluster): void {
  cluster.version = {};
}

export const clusterIndex: Index<Cluster> = {
  declaresReads: true,
  build({ store }) {
    const nodes = store.list<Node>("Node");
    const cluster = new Cluster(undefined, nodes.length + 1);
    // Slots in the order of the search, which then reads memory from front to back.
    for (const position of visitingOrder(nodes)) cluster.setNode(nodes[position]!.metadata.name, nodes[position]);
    for (const pod of store.list<Pod>("Pod")) applyPodChange(undefined, pod, cluster);
    return cluster;
  },
  watches: {
    ...Object.fromEntries(CONSULTED_KINDS.map((kind) => [kind, outdate])),
    Node: ({ object, after }: Change<Node>, cluster) => cluster.setNode(object.metadata.name, after),
    Pod: ({ before, after }: Change<Pod>, cluster) => applyPodChange(before, after, cluster),
  },
  fork: (cluster) => new Cluster(cluster),
};
