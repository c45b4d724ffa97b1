// The one list of provisioners. Nothing else decides whether a cluster can add nodes.

import type { Features } from "../api/features.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Component } from "../engine/component.ts";
import type { World } from "../engine/world.ts";
import type { SchedulerSettings } from "../scheduler/config.ts";
import { Cloud, provisionersIn } from "./cloud/cloud.ts";
import type { NodeGroup } from "./cloud/node-group.ts";
import { clusterAutoscaler } from "./cluster-autoscaler/autoscaler.ts";
import type { AutoscalerSettings } from "./cluster-autoscaler/settings.ts";
import type { NodeStays, NoNewNode, Provisioner } from "./provisioner.ts";

/** The parts of a scenario that turn a provisioner on. */
export interface ProvisionerInput {
  nodeGroups: readonly NodeGroup[];
}

export interface ProvisionerSettings {
  autoscaler: AutoscalerSettings;
  scheduler: SchedulerSettings;
}

interface ProvisionerKind {
  /** None turns it off. */
  groupsIn(input: ProvisionerInput): readonly NodeGroup[];
  create(groups: readonly NodeGroup[], settings: ProvisionerSettings, features: Features): Provisioner;
}

const PROVISIONERS: ProvisionerKind[] = [{ groupsIn: ({ nodeGroups }) => nodeGroups, create: clusterAutoscaler }];

/** Every kind of node that some provisioner can order. */
export const offeredGroupsOf = (input: ProvisionerInput): NodeGroup[] =>
  PROVISIONERS.flatMap(({ groupsIn }) => groupsIn(input));

export const canAddNodes = (input: ProvisionerInput): boolean => offeredGroupsOf(input).length > 0;

export function provisioningComponents(
  input: ProvisionerInput,
  settings: ProvisionerSettings,
  features: Features,
): Component[] {
  const provisioners = PROVISIONERS.flatMap(({ groupsIn, create }) => {
    const groups = groupsIn(input);
    return groups.length > 0 ? [create(groups, settings, features)] : [];
  });
  if (provisioners.length === 0) return [];
  return [...provisioners.flatMap(({ components }) => components), new Cloud(provisioners, offeredGroupsOf(input))];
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
