// The Cluster Autoscaler, as a provisioner.

import type { Features } from "../../api/features.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Change, Component } from "../../engine/component.ts";
import { giveNotice } from "../../engine/notices.ts";
import type { World } from "../../engine/world.ts";
import type { SchedulerSettings } from "../../scheduler/config.ts";
import { formatDuration } from "../../support/duration.ts";
import { own } from "../../support/json.ts";
import { groupsPerZone, type NodeGroup } from "../cloud/node-group.ts";
import type { Provisioner } from "../provisioner.ts";
import { AUTOSCALER } from "./config.ts";
import { noticeChangedDeployment } from "./deployment.ts";
import { noteSchedulingFailure } from "./events.ts";
import { runScan } from "./loop.ts";
import { nodeDeleter } from "./scale-down/deletion.ts";
import { explainStay } from "./scale-down/why-node-stays.ts";
import { prioritiesRefOf, warnOfIdlePatterns } from "./scale-up/priorities.ts";
import { podsWaitingForNodes } from "./scale-up/waiting-pods.ts";
import { scaleUpExplainer } from "./scale-up/why-no-node.ts";
import { idleScans, inputWatches, noteChange } from "./scan-timer.ts";
import type { AutoscalerSettings } from "./settings.ts";
import { type AutoscalerFlags, flagsOf, UNSIMULATED_FLAGS } from "./settings.ts";

function noticeUnsimulatedFlags(world: World, flags: AutoscalerFlags): void {
  for (const [flag, harmless] of Object.entries(UNSIMULATED_FLAGS)) {
    const value = own<unknown>(flags, flag);
    if (value === undefined || harmless.includes(String(value))) continue;
    const message = `The autoscaler flag ${flag} is not simulated; the run ignores it.`;
    giveNotice(world, { kind: "unmodelled", id: `autoscaler/${flag}`, message, impact: { effect: "nodes" } });
  }
  if (!flags["frequent-loops-enabled"]) return;
  const interval = formatDuration(flags["scan-interval"]);
  const message = `The autoscaler scans every ${interval}. With frequent-loops-enabled, the real one may order a node up to that much sooner.`;
  giveNotice(world, { kind: "assumption", id: "autoscaler/frequent-loops-enabled", message });
}

export function clusterAutoscaler(
  groups: readonly NodeGroup[],
  { autoscaler, scheduler }: { autoscaler: AutoscalerSettings; scheduler: SchedulerSettings },
  features: Features,
): Provisioner {
  const flags = flagsOf(autoscaler, features);
  const config = { groups: groups.flatMap(groupsPerZone), flags, scheduler };
  const checkPatterns = ({ ref }: Change<KubeObject>, world: World) => {
    if (ref === prioritiesRefOf(flags)) warnOfIdlePatterns(world, config);
  };
  const loop: Component = {
    name: AUTOSCALER,
    watches: { ...inputWatches(flags), Deployment: noticeChangedDeployment, ConfigMap: checkPatterns },
    onEvent: noteSchedulingFailure,
    start(world) {
      noticeUnsimulatedFlags(world, flags);
      warnOfIdlePatterns(world, config);
      noteChange(world, flags);
    },
    step: (_key, world) => runScan(world, config),
    blockers: (world) => podsWaitingForNodes(world, config),
  };
  return {
    components: [loop, idleScans, nodeDeleter(config)],
    onCloudChange: (world) => noteChange(world, flags),
    whyNoNewNode: (world, pod) => scaleUpExplainer(world, config)(pod),
    whyNodeStays: (world, node) => explainStay(world, config, node),
  };
}
