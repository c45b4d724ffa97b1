// Questions about a node.
import { conditionOf } from "./conditions.ts";
import type { Node } from "./shapes/node.ts";
import { ZONE_LABEL } from "./well-known.ts";

/** A Node manifest with no conditions stands for a healthy node. */
export const readinessOf = (node: Node) => conditionOf(node, "Ready")?.status ?? "True";

export const isNodeReady = (node: Node): boolean => readinessOf(node) === "True";

export const zoneOf = ({ metadata }: Node): string | undefined => metadata.labels?.[ZONE_LABEL];
