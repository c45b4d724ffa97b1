// Why the autoscaler adds no node for a pod: every reason, where upstream gives only each group's first.

import { isUnschedulable } from "../../../api/pod/state.ts";
import { refOf } from "../../../api/ref.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { CauseKind, ScaleUpCause } from "../../../engine/causes.ts";
import { causeOfPlugin } from "../../../engine/causes.ts";
import type { World } from "../../../engine/world.ts";
import { formatDuration } from "../../../support/duration.ts";
import { counted, listed } from "../../../support/phrases.ts";
import { formatTimeRange } from "../../../support/time-range.ts";
import { ordersOf, stockOutOf, withCurrentLimits } from "../../cloud/cloud.ts";
import { isCutOff, realNodeLike } from "../../cloud/zones.ts";
import type { GroupReasons, NoNewNode, RuleReason } from "../../provisioner.ts";
import { type ClusterState, clusterStateOf, isClusterHealthy, upcomingCount } from "../cluster-state.ts";
import type { AutoscalerConfig } from "../config.ts";
import { waitsForNodeItself } from "../deployment.ts";
import { limitFlagOf, roomForNodes } from "../limits.ts";
import { Scan } from "../scan.ts";
import type { Template } from "../snapshot.ts";
import { isDaemonPod, isExpendable } from "../taints-and-annotations.ts";
import { bootsTooSlowly } from "./backoff.ts";
import { type ScaleUpOption, type SkipReason, scaleUpOptionsOf } from "./options.ts";
import { heldBackUntilMs, nominatedNodeNameOf, waitingPods } from "./pending.ts";

type ScaleUpReason = RuleReason<CauseKind>;

export interface GroupAnswer extends GroupReasons<CauseKind> {
  /** Nodes and ordered machines together. */
  size: number;
  max: number;
  /** Nodes on their way. */
  upcoming: number;
  /** What the autoscaler takes a new node to be like: a node of the group, a past one, or the provider's word. */
  template: "node" | "memory" | "provider";
  /** Whether it believes that a new node would take the pod. */
  fits: boolean;
}

export const hasReason = ({ reasons }: GroupAnswer, rule: string): boolean =>
  reasons.some((reason) => reason.rule === rule);

function podReasons(scan: Scan, pod: Pod): ScaleUpReason[] {
  const reasons: ScaleUpReason[] = [];
  const add = (rule: ScaleUpCause, text: string) => reasons.push({ rule, text });
  const nominated = nominatedNodeNameOf(scan, pod);
  const heldUntilMs = heldBackUntilMs(scan, pod);
  if (pod.spec.schedulingGates?.length) add("SchedulingGates", "it ignores a pod that has scheduling gates");
  if (isDaemonPod(pod)) add("DaemonSetPod", "it never adds a node for a DaemonSet's pod");
  if (isExpendable(pod, scan.flags)) {
    const cutoff = scan.flags["expendable-pods-priority-cutoff"];
    add(
      "ExpendablePod",
      `the pod's priority ${pod.spec.priority ?? 0} is below expendable-pods-priority-cutoff (${cutoff})`,
    );
  } else if (nominated) add("NominatedPod", `preemption is making room for the pod on ${nominated}`);
  else if (isUnschedulable(pod)) {
    const room = scan.snapshot.tentatively(() => scan.snapshot.placeAnywhere(pod));
    const blindness = room && scan.world.store.podsOn(room).some((other) => isExpendable(other, scan.flags));
    if (room)
      add(
        "FitsAlready",
        `it believes that the pod fits on ${room}${blindness ? ", whose expendable pods it does not count" : ""}`,
      );
  }
  if (heldUntilMs > scan.world.nowMs) {
    add("NewPodDelay", `the pod's scale-up delay lasts until ${formatDuration(heldUntilMs)}`);
  }
  return reasons;
}

function clusterReasons(scan: Scan, clusterState: ClusterState): ScaleUpReason[] {
  const reasons: ScaleUpReason[] = [];
  if (waitsForNodeItself(scan.world, waitingPods(scan))) {
    reasons.push({ rule: "AutoscalerDown", text: "it is not running, because its own pod has no node" });
  }
  if (!isClusterHealthy(scan, clusterState)) {
    const text = `it has stopped, because ${clusterState.unreadyCount} of ${clusterState.nodes.length} nodes are not ready`;
    reasons.push({ rule: "ClusterUnhealthy", text });
  }
  if (roomForNodes(scan.flags, clusterState) <= 0) {
    const text = `the cluster has reached max-nodes-total (${scan.flags["max-nodes-total"]}), which counts nodes of no group too`;
    reasons.push({ rule: "MaxNodesTotal", text });
  }
  return reasons;
}

function describeSkipReason({ flags, world }: Scan, { own }: ScaleUpOption, skipReason: SkipReason): string {
  switch (skipReason.rule) {
    case "NodeGroupUnhealthy":
      return `only ${own.ready.length} of its ${own.target} nodes are ready, so it is not grown`;
    case "NodeGroupBackoff":
      return `in backoff after a failed scale-up, until ${formatDuration(skipReason.endsAtMs)}`;
    case "NodeGroupMax":
      return own.group.pool
        ? `${own.group.pool.name} is at its maximum of ${counted(withCurrentLimits(world, own.group.pool).max, "node")}`
        : `at its maximum of ${counted(own.group.max, "node")}`;
    default: {
      const limits = skipReason.resources.map(limitFlagOf).map((flag) => `${flag} (${flags[flag].max})`);
      return `one more node would pass ${listed(limits)}`;
    }
  }
}

function groupAnswer(scan: Scan, option: ScaleUpOption, pod: Pod): GroupAnswer {
  const { snapshot, world } = scan;
  const { own, template, skipReasons } = option;
  const { group } = own;
  const obstaclesOn = (model: Template) =>
    snapshot.tentatively(() => snapshot.obstaclesTo(pod, snapshot.addCopyOf(model)));
  const obstacles = obstaclesOn(template);
  const reasons: ScaleUpReason[] = obstacles.map(({ plugin, detail }) => ({
    rule: causeOfPlugin(plugin),
    text: `a new node would not take the pod: ${detail}`,
  }));
  const pods = template.pods.filter((resident) => !template.imagined?.includes(resident));
  const [real] = obstaclesOn({ node: realNodeLike(world, group, template.node), pods });
  const model = template.source === "provider" ? "the provider's template" : "the node that it copies";
  if (obstacles.length > 0 && !real) {
    const fitsWithoutProxy = obstaclesOn({ node: template.node, pods }).length === 0;
    const text = `a real new node would, but the autoscaler goes by ${model}${fitsWithoutProxy ? ", which has a kube-proxy pod of 100m" : ""}`;
    reasons.push({ rule: "NodeGroupTemplate", text });
  } else if (obstacles.length === 0 && real) {
    const text = `${model} takes the pod, but a real new node would not: ${real.detail}`;
    reasons.push({ rule: "NodeGroupTemplate", text });
  }
  for (const skipReason of skipReasons) {
    reasons.push({ rule: skipReason.rule, text: describeSkipReason(scan, option, skipReason) });
  }
  if (isCutOff(world, group)) reasons.push({ rule: "ZoneDown", text: "its zone is down" });
  else if (stockOutOf(world, group)) reasons.push({ rule: "StockOut", text: "the provider is out of machines" });
  if (bootsTooSlowly(group, scan.flags)) {
    const text = `its nodes take ${formatTimeRange(group.bootTime)} to boot, longer than max-node-provision-time`;
    reasons.push({ rule: "MaxNodeProvisionTime", text });
  }
  const [size, upcoming, fits] = [own.target, upcomingCount(own), obstacles.length === 0];
  return { group: group.name, size, max: group.max, upcoming, template: template.source, fits, reasons };
}

function detailsOf(scan: Scan, { group: name, reasons, upcoming, fits }: GroupAnswer): string[][] {
  const texts = reasons.map(({ text }) => text);
  if (fits && upcoming > 0) {
    const group = scan.groups.find((candidate) => candidate.name === name)!;
    const dueAtMs = ordersOf(scan.world, group)[0]?.registersAtMs;
    texts.unshift(
      `waiting for ${counted(upcoming, "node")}${dueAtMs ? `, the first at ${formatDuration(dueAtMs)}` : ""}`,
    );
  }
  if (texts.length === 0) texts.push("a new node would take the pod");
  return texts.map((text, position) => [position === 0 ? name : "", text]);
}

/** With these, a node that is asked for never comes, or does not help. */
const FAILED_SCALE_UP_RULES = ["StockOut", "ZoneDown", "MaxNodeProvisionTime", "NodeGroupTemplate"];

function summaryOf(pod: Pod, reasons: readonly ScaleUpReason[], groups: readonly GroupAnswer[]): string {
  if (reasons.length > 0) return `The autoscaler adds no node: ${reasons.map(({ text }) => text).join("; ")}.`;
  const fitting = groups.filter(({ fits }) => fits);
  const namesOf = (some: readonly GroupAnswer[]) => listed(some.map(({ group }) => group));
  const delivers = ({ reasons }: GroupAnswer) => !reasons.some(({ rule }) => FAILED_SCALE_UP_RULES.includes(rule));
  const coming = fitting.filter((answer) => answer.upcoming > 0 && delivers(answer));
  const able = fitting.filter((answer) => answer.reasons.length === 0);
  if (coming.length > 0) return `A node that would take the pod is on its way in ${namesOf(coming)}.`;
  if (able.length > 0) {
    const when = isUnschedulable(pod) ? "" : " if the scheduler finds it none";
    return `The autoscaler can add a node for the pod in ${namesOf(able)}${when}.`;
  }
  if (fitting.some((answer) => hasReason(answer, "NodeGroupTemplate"))) {
    return "The autoscaler expects a new node to take the pod, and is mistaken.";
  }
  return fitting.length > 0
    ? `The autoscaler adds no node: one from ${namesOf(fitting)} would help, but cannot be had.`
    : "The autoscaler adds no node: it expects no group's new node to take the pod.";
}

/** Surveys the cluster once, and then answers for any pod. It changes nothing. */
export function scaleUpExplainer(
  world: World,
  config: AutoscalerConfig,
): (pod: Pod) => NoNewNode<GroupAnswer, CauseKind> {
  const scan = new Scan(world, config, "explain");
  const clusterState = clusterStateOf(scan);
  const options = scaleUpOptionsOf(scan, clusterState, waitingPods(scan));
  const shared = clusterReasons(scan, clusterState);
  return (pod) => {
    const reasons = [...podReasons(scan, pod), ...shared];
    const groups = options.map((option) => groupAnswer(scan, option, pod));
    const summary = summaryOf(pod, reasons, groups);
    const details = groups.flatMap((answer) => detailsOf(scan, answer));
    const width = Math.max(...groups.map(({ group }) => group.length));
    const lines = [summary, ...details.map(([name, text]) => `  ${name!.padEnd(width)}  ${text}`)];
    return { pod: refOf(pod), reasons, groups, summary, details, lines };
  };
}
