// Why the autoscaler does not remove a node: every reason, where upstream stops at the first.

import { requestsOf } from "../../../api/pod/traits.ts";
import { amountOf } from "../../../api/quantity.ts";
import { refOf } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { World } from "../../../engine/world.ts";
import { sumOf } from "../../../support/collections.ts";
import { formatDuration } from "../../../support/duration.ts";
import { counted } from "../../../support/phrases.ts";
import { poolOf } from "../../cloud/node-group.ts";
import type { NodeStays, StayReason } from "../../provisioner.ts";
import { type ClusterState, clusterStateOf, isClusterHealthy, type NodeGroupState } from "../cluster-state.ts";
import type { AutoscalerConfig } from "../config.ts";
import { capacityOf, LIMITED_RESOURCES, limitFlagOf } from "../limits.ts";
import { Scan } from "../scan.ts";
import { annotationFor, annotationOf, countsAsReady, isDaemonPod } from "../taints-and-annotations.ts";
import { cooldownsOf } from "./cooldown.ts";
import { isBeingDeleted } from "./deletion.ts";
import { getPodsToMove, RemainingPdbTracker } from "./drain-rules.ts";
import { nextRecheckOf } from "./rechecks.ts";
import { spareCapacityOf, spareNodesOf, waitingFlagOf } from "./scale-down.ts";
import { isDestination, podsLeftOver, unneededSinceMs } from "./unneeded.ts";
import { utilizationOf } from "./utilization.ts";

const percent = (share: number) => `${Number((share * 100).toFixed(1))}%`;

function daemonShareOf({ snapshot }: Scan, { metadata, status }: Node, resource: string): number {
  const daemons = snapshot.podsOn(metadata.name).filter(isDaemonPod);
  const requested = sumOf(daemons, ({ spec }) => requestsOf(spec)[resource] ?? 0);
  return requested / amountOf(resource, status.allocatable?.[resource] ?? 0);
}

function* ruleReasons(scan: Scan, clusterState: ClusterState, own: NodeGroupState, node: Node): Generator<StayReason> {
  const { flags } = scan;
  if (!flags["scale-down-enabled"]) yield { rule: "ScaleDownDisabled", text: "scale-down-enabled is false" };
  if (!isClusterHealthy(scan, clusterState)) {
    const text = `the autoscaler has stopped, because ${clusterState.unreadyCount} of ${clusterState.nodes.length} nodes are not ready`;
    yield { rule: "ClusterUnhealthy", text };
  }
  if (spareNodesOf(scan, own) <= 0) {
    const text = `group ${poolOf(own.group).name} may not go below ${counted(own.group.min, "node")}`;
    yield { rule: "NodeGroupMinSizeReached", text };
  }
  for (const resource of LIMITED_RESOURCES) {
    if (capacityOf(node, resource) <= spareCapacityOf(scan, clusterState, resource)) continue;
    const flag = limitFlagOf(resource);
    yield {
      rule: "MinimalResourceLimitExceeded",
      text: `without it the cluster is below ${flag} (${flags[flag].min})`,
    };
  }
  if (annotationOf(node, "scale-down-disabled") === "true") {
    yield { rule: "ScaleDownDisabledAnnotation", text: `it has ${annotationFor("scale-down-disabled")}: "true"` };
  }
  if (own.starting.includes(node)) {
    yield { rule: "NotStarted", text: "it is not ready and under 15m old, so it counts as still starting" };
  }
  if (!flags["scale-down-unready-enabled"] && !countsAsReady(node, flags)) {
    yield { rule: "ScaleDownUnreadyDisabled", text: "it is not ready, and scale-down-unready-enabled is false" };
  }
  const { share, threshold, resource } = utilizationOf(scan, node);
  if (share > threshold) {
    const byDaemons = flags["ignore-daemonsets-utilization"] ? 0 : daemonShareOf(scan, node, resource);
    const daemons = byDaemons > 0 ? `; DaemonSets request ${percent(byDaemons)}` : "";
    const text = `${percent(share)} of its ${resource} is requested, above the threshold of ${percent(threshold)}${daemons}`;
    yield { rule: "NotUnderutilized", text };
  }
}

/** The pods of nodes that are unneeded already have the first claim on room and budgets. */
function podReasons(scan: Scan, clusterState: ClusterState, node: Node): StayReason[] {
  const { world, snapshot } = scan;
  const budgets = new RemainingPdbTracker(scan);
  const isAhead = (other: Node) => other !== node && unneededSinceMs(world, refOf(other)) !== undefined;
  const ahead = unneededSinceMs(world, refOf(node)) === undefined ? clusterState.nodes.filter(isAhead) : [];
  const leaving = new Set(ahead.map(({ metadata }) => metadata.name));
  const accepts = (name: string) => !leaving.has(name) && isDestination(scan, name);
  const leftOver = (from: Node) => {
    const { moving, blocks } = getPodsToMove(scan, from.metadata.name, budgets);
    budgets.spendOn(moving);
    return { blocks, homeless: [...podsLeftOver(scan, from, moving, [accepts])] };
  };
  for (const other of ahead) {
    leftOver(other);
    snapshot.removeNode(other.metadata.name);
  }
  const { blocks, homeless } = leftOver(node);
  const others = ahead.length > 0 ? "other node that is staying" : "other node";
  return [
    ...blocks.map(({ rule, pod, why }) => ({ rule, pod, text: `${pod} ${why}` })),
    ...homeless
      .map(refOf)
      .map((pod) => ({ rule: "NoPlaceToMovePods" as const, pod, text: `${pod} fits on no ${others}` })),
  ];
}

function* waitingReasons(scan: Scan, { group }: NodeGroupState, node: Node, isHeld: boolean): Generator<StayReason> {
  const { world, flags } = scan;
  const sinceAtMs = unneededSinceMs(world, refOf(node));
  const flag = waitingFlagOf(scan, node);
  if (sinceAtMs !== undefined && !scan.isAfter(sinceAtMs + flags[flag])) {
    const rule = flag === "scale-down-unneeded-time" ? "NotUnneededLongEnough" : "NotUnreadyLongEnough";
    const [since, until] = [sinceAtMs, sinceAtMs + flags[flag]].map(formatDuration);
    yield { rule, text: `it has been unneeded since ${since}, and ${flag} lasts until ${until}` };
  }
  const recheckAtMs = nextRecheckOf(scan, refOf(node));
  if (recheckAtMs !== undefined && !isHeld) {
    const text = `it could not be removed when last tried, and is next tried at ${formatDuration(recheckAtMs)}`;
    yield { rule: "RecentlyUnremovable", text };
  }
  for (const { delay, endsAtMs } of cooldownsOf(world, flags, group)) {
    yield { rule: "Cooldown", text: `${delay} lasts until ${formatDuration(endsAtMs)}` };
  }
}

/** It changes nothing. */
export function explainStay(world: World, config: AutoscalerConfig, node: Node): NodeStays {
  const scan = new Scan(world, config, "explain");
  const clusterState = clusterStateOf(scan);
  const own = clusterState.groups.find(({ nodes }) => nodes.includes(node));
  const ref = refOf(node);
  const answer = (summary: string, reasons: StayReason[]) => {
    const lines = [summary, ...reasons.map(({ text }) => `  ${text}`)];
    return { node: ref, group: own && poolOf(own.group).name, reasons, summary, lines };
  };
  if (isBeingDeleted(world, ref)) return answer(`The autoscaler is removing ${ref}.`, []);
  if (!own) return answer(`The autoscaler keeps ${ref}.`, [{ rule: "NotAutoscaled", text: "it is in no node group" }]);
  const holds = [...ruleReasons(scan, clusterState, own, node), ...podReasons(scan, clusterState, node)];
  const waits = [...waitingReasons(scan, own, node, holds.length > 0)];
  const summary =
    holds.length > 0 ? `The autoscaler keeps ${ref}.` : `The autoscaler will remove ${ref} if nothing changes.`;
  return answer(summary, [...holds, ...waits]);
}
