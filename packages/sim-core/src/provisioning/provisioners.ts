// The one list of provisioners. Nothing else decides whether a cluster can add nodes.

import type { Features } from "../api/features.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Component } from "../engine/component.ts";
import type { World } from "../engine/world.ts";
import type { SchedulerSettings } from "../scheduler/config.ts";
import { Cloud, provisionersIn } from "./cloud/cloud.ts";
import { interruptions } from "./cloud/interruptions.ts";
import type { NodeGroup } from "./cloud/node-group.ts";
import { clusterAutoscaler } from "./cluster-autoscaler/autoscaler.ts";
import type { AutoscalerSettings } from "./cluster-autoscaler/settings.ts";
import type { KarpenterInput } from "./karpenter/config.ts";
import { configOf } from "./karpenter/config.ts";
import { karpenter } from "./karpenter/karpenter.ts";
import type { NodeStays, NoNewNode } from "./provisioner.ts";

/** The parts of a scenario that turn a provisioner on. */
export interface ProvisionerInput {
  nodeGroups: readonly NodeGroup[];
  karpenter?: KarpenterInput;
}

export interface ProvisionerSettings {
  autoscaler: AutoscalerSettings;
  scheduler: SchedulerSettings;
}

/** Every kind of node that some provisioner can order. */
export const offeredGroupsOf = ({ nodeGroups, karpenter }: ProvisionerInput): NodeGroup[] => [
  ...nodeGroups,
  ...(karpenter?.groups ?? []),
];

export const canAddNodes = (input: ProvisionerInput): boolean => offeredGroupsOf(input).length > 0;

/** `endsAtMs` is when the run is cut off. */
export function provisioningComponents(
  input: ProvisionerInput,
  settings: ProvisionerSettings,
  features: Features,
  endsAtMs: number,
): Component[] {
  const provisioners = [
    ...(input.karpenter ? [karpenter(configOf(input.karpenter, endsAtMs))] : []),
    ...(input.nodeGroups.length > 0 ? [clusterAutoscaler(input.nodeGroups, settings, features)] : []),
  ];
  const cloud = provisioners.length > 0 ? [new Cloud(provisioners, input.nodeGroups)] : [];
  return [...provisioners.flatMap(({ components }) => components), ...cloud, interruptions];
}

/** Undefined when nothing adds nodes. The first provisioner that has a group for the pod answers. */
export function whyNoNewNode(world: World, pod: Pod): NoNewNode | undefined {
  const answers = provisionersIn(world).map((provisioner) => provisioner.whyNoNewNode(world, pod));
  return answers.find(({ groups }) => groups.some(({ reasons }) => reasons.length === 0)) ?? answers[0];
}

/** Undefined when nothing removes that node. */
export const whyNodeStays = (world: World, node: Node): NodeStays | undefined =>
  provisionersIn(world)
    .map((provisioner) => provisioner.whyNodeStays(world, node))
    .find(Boolean);
