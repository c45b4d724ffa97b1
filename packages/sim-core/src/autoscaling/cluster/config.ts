import type { Component } from "../../engine/component.ts";
import type { World } from "../../engine/world.ts";
import type { SchedulerSettings } from "../../scheduler/config.ts";
import type { NodeGroup } from "./node-group.ts";
import type { AutoscalerSettings } from "./settings.ts";

export const AUTOSCALER = "cluster-autoscaler";

export interface AutoscalerConfig {
  groups: readonly NodeGroup[];
  flags: AutoscalerSettings;
  scheduler: SchedulerSettings;
}

export interface Autoscaler extends Component {
  readonly config: AutoscalerConfig;
}

/** Absent when the cluster has no node groups. */
export const configOf = (world: World): AutoscalerConfig | undefined =>
  world.wiring.components.find((component): component is Autoscaler => component.name === AUTOSCALER)?.config;
