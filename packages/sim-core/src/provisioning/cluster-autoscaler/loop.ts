// One scan, in upstream's order.

import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import {
  type ClusterState,
  cancelOverdueMachines,
  clusterStateOf,
  followScaleUp,
  isClusterHealthy,
  roomBelow,
} from "./cluster-state.ts";
import type { AutoscalerConfig } from "./config.ts";
import { waitsForNodeItself } from "./deployment.ts";
import { reportNoTrigger, warnWhile } from "./events.ts";
import { forgetPastCooldowns } from "./scale-down/cooldown.ts";
import { isBeingDeleted, release } from "./scale-down/deletion.ts";
import { scaleDown } from "./scale-down/scale-down.ts";
import { keepUnneeded } from "./scale-down/unneeded.ts";
import { addUpcomingNodes, type ScaleUpOption, scaleUpOptionsOf } from "./scale-up/options.ts";
import { areAllNew, heldBackUntilMs, podsWithoutRoom, waitingPods } from "./scale-up/pending.ts";
import { growToMinimum, scaleUp } from "./scale-up/scale-up.ts";
import { Scan } from "./scan.ts";
import { beginScan, endScan } from "./scan-timer.ts";
import { hasTaint, TO_BE_DELETED } from "./taints-and-annotations.ts";
import { rememberTemplate } from "./templates.ts";

export function runScan(world: World, config: AutoscalerConfig): void {
  const clusterHasChanged = beginScan(world);
  // A scan answers to the state of the cluster, not to whichever change woke it.
  world.cause = undefined;
  const scan = new Scan(world, config, "act");
  const clusterState = clusterStateOf(scan);
  forgetPastCooldowns(world);
  for (const own of clusterState.groups) {
    rememberTemplate(scan, own);
    followScaleUp(scan, own);
    cancelOverdueMachines(scan, own);
  }
  if (warnWhile(scan, !isClusterHealthy(scan, clusterState), "ClusterUnhealthy", "Cluster is unhealthy")) {
    keepUnneeded(world, []);
  } else if (!releaseAbandonedNodes(scan, clusterState)) resize(scan, clusterState, clusterHasChanged);
  endScan(world, scan);
}

/** A dump may catch a node half deleted; an autoscaler that starts up puts it back in service. */
function releaseAbandonedNodes({ world, flags }: Scan, { groups }: ClusterState): boolean {
  const abandoned = groups
    .flatMap(({ nodes }) => nodes)
    .filter((node) => hasTaint(node, TO_BE_DELETED) && !isBeingDeleted(world, refOf(node)));
  for (const node of abandoned) release(world, flags, node);
  return abandoned.length > 0;
}

function resize(scan: Scan, clusterState: ClusterState, clusterHasChanged: boolean): void {
  const { flags } = scan;
  const waiting = waitingPods(scan);
  if (waitsForNodeItself(scan.world, waiting)) return;
  const isShort = flags["enforce-node-group-min-size"] && clusterState.groups.some((own) => roomBelow(own) < 0);
  const options = waiting.length > 0 || isShort ? scaleUpOptionsOf(scan, clusterState, waiting) : [];
  const upcoming = addUpcomingNodes(scan, options);
  const pods = podsWithoutRoom(scan, waiting, upcoming.size > 0).filter((pod) =>
    scan.isAfter(heldBackUntilMs(scan, pod)),
  );
  const awaitsMorePods = scaleUpForPods(scan, clusterState, options, pods) === "too early";
  if (flags["scale-down-enabled"]) scaleDown(scan, clusterState, clusterHasChanged, !awaitsMorePods);
  if (isShort) growToMinimum(scan, options);
  const couldShrink = flags["scale-down-enabled"] && clusterState.groups.some((own) => roomBelow(own) > 0);
  scan.isIdle = waiting.length === 0 && !couldShrink;
}

function scaleUpForPods(
  scan: Scan,
  clusterState: ClusterState,
  options: readonly ScaleUpOption[],
  pods: readonly Pod[],
) {
  const most = scan.flags["max-nodes-total"];
  const isFull = pods.length > 0 && most > 0 && clusterState.usable.length >= most;
  if (warnWhile(scan, isFull, "MaxNodesTotalReached", `Max total nodes in cluster reached: ${most}`)) {
    reportNoTrigger(scan.world, pods, "max total nodes in cluster reached");
  } else if (pods.length > 0) {
    if (areAllNew(scan, pods)) return "too early";
    scaleUp(scan, clusterState, options, pods);
  }
  return "done";
}
