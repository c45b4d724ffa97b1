// Whether anything still runs on a node. The API learns of a failure only later, so this is not in the Node object.

import { isNodeReady } from "../../api/node-state.ts";
import { nodeRef, type Ref } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";

/** Woken with a node's reference when its kubelet is back. */
export const KUBELET_RESTART = "kubelet-restart";

/** Nodes whose kubelet has stopped. */
export const unresponsiveNodes = new Table<true>("silent-nodes", { followsObject: true });

/** Nodes of a simulated Karpenter, whose finalizer holds them until their machine is gone. */
export const heldByKarpenter = new Table<boolean>("held-by-karpenter", { followsObject: true });

/** By name. No new node comes up in them either. */
export const failedZones = new Table<true>("failed-zones");

/** Pods whose node has been deleted, or never was. A node that a dump merely leaves out is taken to be well. */
export const orphanedPods = new Table<true>("orphaned-pods", { followsObject: true });

export const hasKubelet = (world: World, pod: Ref, nodeName: string): boolean =>
  !unresponsiveNodes.get(world, nodeRef(nodeName)) && !orphanedPods.get(world, pod);

export const nodeOf = (world: World, { spec }: Pod): Node | undefined => world.store.get<Node>(nodeRef(spec.nodeName!));

/** An operator's word that a NotReady node is really off, so that its pods and volumes may be taken from it. */
export const isOutOfService = (node: Node | undefined): boolean =>
  node?.spec.taints?.some(({ key }) => key === "node.kubernetes.io/out-of-service") === true && !isNodeReady(node);
