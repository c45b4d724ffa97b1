// The two questions that people ask of an autoscaler. Both are pure, and undefined when the cluster has none.

import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { configOf } from "./config.ts";
import { type NoNewNode, scaleUpExplainer } from "./why-no-node.ts";
import { explainStay, type NodeStays } from "./why-node-stays.ts";

export function whyNoNewNode(world: World, pod: Pod): NoNewNode | undefined {
  const config = configOf(world);
  return config && scaleUpExplainer(world, config)(pod);
}

/** The node is as the store holds it now. */
export function whyNodeStays(world: World, node: Node): NodeStays | undefined {
  const config = configOf(world);
  return config && explainStay(world, config, node);
}
