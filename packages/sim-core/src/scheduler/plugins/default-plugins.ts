import type { Features } from "../../api/features.ts";
import type { Plugin, WeightedPlugin } from "../framework/plugin.ts";
import { defaultPreemption } from "./default-preemption/default-preemption.ts";
import { dynamicResources } from "./dynamic-resources/dynamic-resources.ts";
import { imageLocality } from "./image-locality.ts";
import { interPodAffinity } from "./inter-pod-affinity/inter-pod-affinity.ts";
import { nodeAffinity } from "./node-affinity.ts";
import { nodePorts } from "./node-ports.ts";
import { nodeResourcesBalancedAllocation } from "./node-resources/node-resources-balanced-allocation.ts";
import { nodeResourcesFit } from "./node-resources/node-resources-fit.ts";
import { nodeUnschedulable } from "./node-unschedulable.ts";
import { podTopologySpread } from "./pod-topology-spread/pod-topology-spread.ts";
import { taintToleration } from "./taint-toleration.ts";
import { nodeVolumeLimits } from "./volumes/node-volume-limits.ts";
import { volumeBinding } from "./volumes/volume-binding.ts";
import { volumeRestrictions } from "./volumes/volume-restrictions.ts";
import { volumeZone } from "./volumes/volume-zone.ts";

/** For a plugin whose work the framework does here. */
const stubPlugin = (name: string): Plugin => ({ name, reads: () => [] });

const schedulingGates: Plugin = {
  ...stubPlugin("SchedulingGates"),
  preEnqueue: ({ spec }) => !spec.schedulingGates?.length,
};

/** The default profile, with the plugins of every version. */
export const DEFAULT_PLUGINS: readonly WeightedPlugin[] = [
  { plugin: schedulingGates },
  { plugin: stubPlugin("PrioritySort") },
  { plugin: nodeUnschedulable },
  // A pod that names its node never enters the queue, so this filter has nothing to reject.
  { plugin: stubPlugin("NodeName") },
  { plugin: taintToleration, weight: 3 },
  { plugin: nodeAffinity, weight: 2 },
  { plugin: nodePorts },
  { plugin: nodeResourcesFit, weight: 1 },
  { plugin: volumeRestrictions },
  { plugin: nodeVolumeLimits },
  { plugin: volumeBinding },
  { plugin: volumeZone },
  { plugin: podTopologySpread, weight: 2 },
  { plugin: interPodAffinity, weight: 2 },
  { plugin: dynamicResources, weight: 2 },
  { plugin: defaultPreemption },
  { plugin: nodeResourcesBalancedAllocation, weight: 1 },
  { plugin: imageLocality, weight: 1 },
  { plugin: stubPlugin("DefaultBinder") },
];

export const defaultPluginsOf = (features: Features): WeightedPlugin[] =>
  DEFAULT_PLUGINS.filter(({ plugin }) => plugin !== dynamicResources || features.dynamicResourceAllocation);

/** What the plugins look up in the store. */
export const CONSULTED_KINDS = [...new Set(DEFAULT_PLUGINS.flatMap(({ plugin }) => plugin.kinds ?? []))];

export const defaultPluginNamed = (name: string): Plugin | undefined =>
  DEFAULT_PLUGINS.find(({ plugin }) => plugin.name === name)?.plugin;
