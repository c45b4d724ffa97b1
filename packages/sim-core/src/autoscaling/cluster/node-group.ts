import type { LabelSelector } from "../../objects/shapes/meta.ts";
import type { Node } from "../../objects/shapes/node.ts";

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
