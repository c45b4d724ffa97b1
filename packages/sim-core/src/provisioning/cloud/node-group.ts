import { withMetadata } from "../../api/edits.ts";
import { zoneOf } from "../../api/node-state.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { LabelSelector, Labels } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { HOSTNAME_LABEL, NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION, ZONE_LABEL } from "../../api/well-known.ts";
import type { TimeRange } from "../../support/time-range.ts";

export interface NodeGroup {
  name: string;
  min: number;
  max: number;
  /** At the start. Those nodes are among the scenario's objects, marked with the group's annotation. */
  size: number;
  bootTime: TimeRange;
  costPerHour: number;
  /** What the group's nodes really are, apart from name and hostname. */
  node: Node;
  /** What the provider tells the autoscaler while the group has no node to copy; `node` unless it differs. */
  template: Node;
  /** A Karpenter pool, whose nodes differ: `node` is only an example. */
  choosesTypes?: true;
  /** Existing nodes with these labels belong to the group too. */
  nodeSelector?: LabelSelector;
  /** What the provider calls it, or its parts; default: `name`. */
  cloudNames?: string[];
  /** Of a pool that is really a group in each of these zones. Its `min` and `max` bound them together. */
  zones?: Labels[];
  /** Of one zone's group: the whole pool. */
  pool?: NodeGroup;
}

/** The group as the scenario names it. */
export const poolOf = (group: NodeGroup): NodeGroup => group.pool ?? group;

export const cloudNamesOf = (group: NodeGroup): string[] => group.cloudNames ?? [poolOf(group).name];

const labelled = (node: Node, labels: Labels) => withMetadata(node, { labels: { ...node.metadata.labels, ...labels } });

/** The groups that the provider and the autoscaler see. */
export const groupsPerZone = (pool: NodeGroup): NodeGroup[] =>
  pool.zones?.map((labels) => ({
    ...pool,
    name: `${pool.name}/${labels[ZONE_LABEL]}`,
    node: labelled(pool.node, labels),
    template: labelled(pool.template, labels),
    zones: undefined,
    pool,
  })) ?? [pool];

export function renamedNode(node: Node, name: string): Node {
  return withMetadata(node, { name, labels: { ...node.metadata.labels, [HOSTNAME_LABEL]: name } });
}

/** The group's nth node, counting from 1. */
export function nodeOfGroup(group: NodeGroup, ordinal: number): Node {
  const { node, costPerHour } = group;
  const { name } = poolOf(group);
  const annotations = {
    ...node.metadata.annotations,
    [NODE_GROUP_ANNOTATION]: name,
    [NODE_COST_ANNOTATION]: String(costPerHour),
  };
  return renamedNode(withMetadata(node, { annotations }), `${name}-${ordinal}`);
}

export function groupOfNode(groups: readonly NodeGroup[], node: Node): NodeGroup | undefined {
  const { annotations, labels } = node.metadata;
  const named = annotations?.[NODE_GROUP_ANNOTATION];
  return groups.find(
    (group) =>
      (named ? poolOf(group).name === named : matchesSelector(group.nodeSelector, labels)) &&
      (!group.pool || zoneOf(group.node) === zoneOf(node)),
  );
}
