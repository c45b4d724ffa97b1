// What adds and removes nodes, such as the Cluster Autoscaler. Machines come from the cloud, which all of them share.

import type { Ref } from "../api/ref.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { StayCause } from "../engine/causes.ts";
import type { Component } from "../engine/component.ts";
import type { World } from "../engine/world.ts";

export interface RuleReason<Rule extends string = string> {
  /** A scheduler plugin, or a rule of the autoscaler such as `NodeGroupMax`. */
  rule: Rule;
  text: string;
}

export interface GroupReasons<Rule extends string = string> {
  group: string;
  /** None when the group can grow for the pod. */
  reasons: RuleReason<Rule>[];
}

export interface NoNewNode<Group = GroupReasons, Rule extends string = string> {
  pod: Ref;
  /** Those that hold whatever the group. */
  reasons: RuleReason<Rule>[];
  groups: Group[];
  /** One sentence. */
  summary: string;
  /** To go under the summary: a group's name (or nothing) and a text. */
  details: string[][];
  /** The summary and the details as plain text. */
  lines: string[];
}

export interface StayReason extends RuleReason<StayCause> {
  /** The pod that holds the node, where one does. */
  pod?: Ref;
}

export interface NodeStays {
  node: Ref;
  group?: string;
  /** Under upstream's names. None when the node is being removed, or will be judged unneeded at the next scan. */
  reasons: StayReason[];
  /** One sentence. */
  summary: string;
  /** The summary and the reasons as plain text. */
  lines: string[];
}

/** A field that is left out stands for any value. */
export interface Machines {
  capacityType?: string;
  zone?: string;
  instanceType?: string;
}

export interface Provisioner {
  readonly components: readonly Component[];
  /** A group's limits have changed, or machines can be had again. */
  onCloudChange(world: World): void;
  /** Whether it could buy such machines, if they were in stock. Only Karpenter chooses among machines. */
  offers?(world: World, machines: Machines): boolean;
  /** It is set on removing some node, and so may be waiting though every pod is well. */
  hasNodesToRemove?(world: World): boolean;
  /** Changes nothing. */
  whyNoNewNode(world: World, pod: Pod): NoNewNode;
  /** Changes nothing. Undefined for a node that it leaves to others. */
  whyNodeStays(world: World, node: Node): NodeStays | undefined;
}
