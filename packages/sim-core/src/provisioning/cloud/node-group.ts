import { withMetadata } from "../../api/edits.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { LabelSelector } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { HOSTNAME_LABEL, NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";

export interface NodeGroup {
  name: string;
  min: number;
  max: number;
  /** At the start. Those nodes are among the scenario's objects, marked with the group's annotation. */
  size: number;
  bootTimeMs: number;
  costPerHour: number;
  /** What the group's nodes really are, apart from name and hostname. */
  node: Node;
  /** What the provider tells the autoscaler while the group has no node to copy; `node` unless it differs. */
  template: Node;
  /** Existing nodes with these labels belong to the group too. */
  nodeSelector?: LabelSelector;
}

export function renamedNode(node: Node, name: string): Node {
  return withMetadata(node, { name, labels: { ...node.metadata.labels, [HOSTNAME_LABEL]: name } });
}

/** The group's nth node, counting from 1. */
export function nodeOfGroup({ name, node, costPerHour }: NodeGroup, ordinal: number): Node {
  const annotations = {
    ...node.metadata.annotations,
    [NODE_GROUP_ANNOTATION]: name,
    [NODE_COST_ANNOTATION]: String(costPerHour),
  };
  return renamedNode(withMetadata(node, { annotations }), `${name}-${ordinal}`);
}

export function groupOfNode(groups: readonly NodeGroup[], { metadata }: Node): NodeGroup | undefined {
  const named = metadata.annotations?.[NODE_GROUP_ANNOTATION];
  return groups.find((group) => (named ? group.name === named : matchesSelector(group.nodeSelector, metadata.labels)));
}
