// The Cluster Autoscaler and the cloud behind it. Another node provisioner would be a sibling of this folder.
import type { Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import type { SchedulerSettings } from "../../scheduler/config.ts";
import { own } from "../../support/json.ts";
import { strandedForWantOfNodes } from "./blockers.ts";
import { Cloud, resumeOrders } from "./cloud.ts";
import { AUTOSCALER, type Autoscaler } from "./config.ts";
import { nodeDeleter } from "./deletion.ts";
import { runScan } from "./loop.ts";
import type { NodeGroup } from "./node-group.ts";
import { futileRetries, inputWatches, noteChange } from "./pacing.ts";
import { hearSchedulingFailure } from "./reports.ts";
import { type AutoscalerSettings, UNSIMULATED_FLAGS } from "./settings.ts";

function noticeUnsimulatedFlags(world: World, flags: AutoscalerSettings): void {
  for (const [flag, harmless] of Object.entries(UNSIMULATED_FLAGS)) {
    const value = own<unknown>(flags, flag);
    if (value === undefined || harmless.includes(String(value))) continue;
    const message = `The autoscaler flag ${flag} is not simulated; the run goes as if it were not set.`;
    giveNotice(world, { kind: "unmodelled", id: `autoscaler/${flag}`, message, impact: { effect: "nodes" } });
  }
}

/** None without node groups. */
export function clusterAutoscalerComponents(
  groups: readonly NodeGroup[],
  flags: AutoscalerSettings,
  scheduler: SchedulerSettings,
): Component[] {
  if (groups.length === 0) return [];
  const config = { groups, flags, scheduler };
  const autoscaler: Autoscaler = {
    name: AUTOSCALER,
    config,
    watches: inputWatches(flags),
    hears(event, world) {
      hearSchedulingFailure(event, world);
      if (event.reason !== "ZoneRecovered") return;
      for (const group of groups) resumeOrders(world, group);
      noteChange(world);
    },
    start(world) {
      noticeUnsimulatedFlags(world, flags);
      noteChange(world);
    },
    step: (_key, world) => runScan(world, config),
    blockers: strandedForWantOfNodes,
  };
  return [autoscaler, futileRetries, nodeDeleter(config), new Cloud(groups)];
}
