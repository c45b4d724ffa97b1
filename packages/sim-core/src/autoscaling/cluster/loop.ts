// One scan, in upstream's order.

import { refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { type Census, cancelOverdueMachines, followScaleUp, isClusterHealthy, takeCensus } from "./census.ts";
import type { AutoscalerConfig } from "./config.ts";
import { forgetPastCooldowns } from "./cooldown.ts";
import { isBeingDeleted, release } from "./deletion.ts";
import { hasTaint, TO_BE_DELETED } from "./marks.ts";
import { beginScan, endScan } from "./pacing.ts";
import { areAllNew, heldBackUntilMs, podsWithoutRoom, waitingPods } from "./pending.ts";
import { addUpcomingNodes, type Prospect, prospectsOf } from "./prospects.ts";
import { reportNoTrigger, warnWhile } from "./reports.ts";
import { scaleDown } from "./scale-down.ts";
import { growToMinimum, scaleUp } from "./scale-up.ts";
import { Scan } from "./scan.ts";
import { rememberTemplate } from "./templates.ts";
import { keepUnneeded } from "./unneeded.ts";

export function runScan(world: World, config: AutoscalerConfig): void {
  const clusterHasChanged = beginScan(world);
  // A scan answers to the state of the cluster, not to whichever change woke it.
  world.cause = undefined;
  const scan = new Scan(world, config, "act");
  const census = takeCensus(scan);
  forgetPastCooldowns(world);
  for (const own of census.groups) {
    rememberTemplate(scan, own);
    followScaleUp(scan, own);
    cancelOverdueMachines(scan, own);
  }
  if (warnWhile(scan, !isClusterHealthy(scan, census), "ClusterUnhealthy", "Cluster is unhealthy")) {
    keepUnneeded(world, []);
  } else if (!releaseAbandonedNodes(scan, census)) resize(scan, census, clusterHasChanged);
  endScan(world, scan);
}

/** A dump may catch a node half deleted; an autoscaler that starts up puts it back in service. */
function releaseAbandonedNodes({ world, flags }: Scan, { groups }: Census): boolean {
  const abandoned = groups
    .flatMap(({ nodes }) => nodes)
    .filter((node) => hasTaint(node, TO_BE_DELETED) && !isBeingDeleted(world, refOf(node)));
  for (const node of abandoned) release(world, flags, node);
  return abandoned.length > 0;
}

function resize(scan: Scan, census: Census, clusterHasChanged: boolean): void {
  const { flags } = scan;
  const waiting = waitingPods(scan);
  const isShort = flags["enforce-node-group-min-size"] && census.groups.some(({ group, target }) => target < group.min);
  const prospects = waiting.length > 0 || isShort ? prospectsOf(scan, census, waiting) : [];
  addUpcomingNodes(scan, prospects);
  const pods = podsWithoutRoom(scan, waiting).filter((pod) => scan.isAfter(heldBackUntilMs(scan, pod)));
  const awaitsMorePods = helpPods(scan, census, prospects, pods) === "too early";
  if (flags["scale-down-enabled"]) scaleDown(scan, census, clusterHasChanged, !awaitsMorePods);
  if (isShort) growToMinimum(scan, prospects);
  const couldShrink = flags["scale-down-enabled"] && census.groups.some(({ group, target }) => target > group.min);
  scan.isIdle = waiting.length === 0 && !couldShrink;
}

function helpPods(scan: Scan, census: Census, prospects: readonly Prospect[], pods: readonly Pod[]) {
  const most = scan.flags["max-nodes-total"];
  const isFull = pods.length > 0 && most > 0 && census.usable.length >= most;
  if (warnWhile(scan, isFull, "MaxNodesTotalReached", `Max total nodes in cluster reached: ${most}`)) {
    reportNoTrigger(scan.world, pods, "max total nodes in cluster reached");
  } else if (pods.length > 0) {
    if (areAllNew(scan, pods)) return "too early";
    scaleUp(scan, census, prospects, pods);
  }
  return "done";
}
