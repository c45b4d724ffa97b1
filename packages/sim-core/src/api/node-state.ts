// Questions about a node.
import { conditionOf } from "./conditions.ts";
import type { Node, Taint } from "./shapes/node.ts";
import { ZONE_LABEL } from "./well-known.ts";

const PASSING_TAINT = /^node\.(?:cloudprovider\.)?kubernetes\.io\/|ClusterAutoscaler$/;

/** A Node manifest with no conditions stands for a healthy node. */
export const readinessOf = (node: Node) => conditionOf(node, "Ready")?.status ?? "True";

export const isNodeReady = (node: Node): boolean => readinessOf(node) === "True";

export const zoneOf = ({ metadata }: Node): string | undefined => metadata.labels?.[ZONE_LABEL];

/** False for what Kubernetes and the autoscaler put on one machine, which a fresh one of its pool does not have. */
export const isPoolTaint = ({ key }: Taint): boolean => !PASSING_TAINT.test(key);
