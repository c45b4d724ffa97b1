import type { Component } from "../../engine/component.ts";
import type { SchedulerSettings } from "../../scheduler/config.ts";
import type { NodeGroup } from "./node-group.ts";
import type { AutoscalerSettings } from "./settings.ts";

export function clusterAutoscalerComponents(
  _groups: readonly NodeGroup[],
  _settings: AutoscalerSettings,
  _schedulerSettings: SchedulerSettings,
): Component[] {
  return [];
}
