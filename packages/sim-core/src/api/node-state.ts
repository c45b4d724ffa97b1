// Questions about a node.
import { conditionOf } from "./conditions.ts";
import type { Node, Taint } from "./shapes/node.ts";
import { ZONE_LABEL } from "./well-known.ts";

const PASSING_TAINT = new RegExp(
  [
    String.raw`^node\.(?:cloudprovider\.)?kubernetes\.io/|ClusterAutoscaler$`,
    String.raw`^(?:startup|status|ignore)-taint\.cluster-autoscaler\.kubernetes\.io/|/agent-not-ready$`,
    String.raw`^karpenter\.sh/(?:disrupted|disruption|unregistered)$`,
    String.raw`^aws-node-termination-handler/|^eks\.amazonaws\.com/nodegroup$|^NodeWithImpairedVolumes$`,
    String.raw`^cloud\.google\.com/impending-node-termination$|^remediator\.kubernetes\.azure\.com/|^weave\.works/kured`,
  ].join("|"),
);

/** A Node manifest with no conditions stands for a healthy node. */
export const readinessOf = (node: Node) => conditionOf(node, "Ready")?.status ?? "True";

export const isNodeReady = (node: Node): boolean => readinessOf(node) === "True";

export const zoneOf = ({ metadata }: Node): string | undefined => metadata.labels?.[ZONE_LABEL];

/** False for what is put on one machine as it starts, ails or leaves, and is no mark of its pool. */
export const isPoolTaint = ({ key }: Taint): boolean => !PASSING_TAINT.test(key);
