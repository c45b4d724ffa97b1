import type { SchedulerSettings } from "../../scheduler/config.ts";
import type { NodeGroup } from "../cloud/node-group.ts";
import type { AutoscalerFlags } from "./settings.ts";

export const AUTOSCALER = "cluster-autoscaler";

export interface AutoscalerConfig {
  groups: readonly NodeGroup[];
  flags: AutoscalerFlags;
  scheduler: SchedulerSettings;
}
