// Why the autoscaler adds no node for a pod: every reason, where upstream gives only each group's first.

import { isUnschedulable } from "../../api/pod/state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { formatDuration } from "../../support/duration.ts";
import { counted, listed } from "../../support/phrases.ts";
import { bootsTooSlowly } from "./backoff.ts";
import { type Census, isClusterHealthy, takeCensus, upcomingCount } from "./census.ts";
import { ordersOf, stockOutOf } from "./cloud.ts";
import type { AutoscalerConfig } from "./config.ts";
import { limitFlagOf, roomForNodes } from "./limits.ts";
import { isDaemonPod, isExpendable } from "./marks.ts";
import { heldBackUntilMs, promisedNodeOf, waitingPods } from "./pending.ts";
import { type Hindrance, type Prospect, prospectsOf } from "./prospects.ts";
import { Scan } from "./scan.ts";
import type { Template } from "./templates.ts";
import { isCutOff, realNodeLike } from "./zones.ts";

export interface Reason {
  /** A scheduler plugin, or a rule of the autoscaler such as `NodeGroupMax`. */
  rule: string;
  text: string;
}

export interface GroupAnswer {
  group: string;
  /** Nodes and ordered machines together. */
  size: number;
  max: number;
  /** Nodes on their way. */
  upcoming: number;
  /** What the autoscaler takes a new node to be like: a node of the group, a past one, or the provider's word. */
  template: "node" | "memory" | "provider";
  /** Whether it believes that a new node would take the pod. */
  fits: boolean;
  /** None when the group can grow for the pod. */
  reasons: Reason[];
}

export interface NoNewNode {
  pod: Ref;
  /** Those that hold whatever the group. */
  reasons: Reason[];
  groups: GroupAnswer[];
  /** One sentence. */
  summary: string;
  /** To go under the summary: a group's name (or nothing) and a text. */
  details: string[][];
  /** The summary and the details as plain text. */
  lines: string[];
}

export const hasReason = ({ reasons }: GroupAnswer, rule: string): boolean =>
  reasons.some((reason) => reason.rule === rule);

function podReasons(scan: Scan, pod: Pod): Reason[] {
  const reasons: Reason[] = [];
  const add = (rule: string, text: string) => reasons.push({ rule, text });
  const nominated = promisedNodeOf(scan, pod);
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
    const room = scan.snapshot.supposing(() => scan.snapshot.placeAnywhere(pod));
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

function clusterReasons(scan: Scan, census: Census): Reason[] {
  const reasons: Reason[] = [];
  if (!isClusterHealthy(scan, census)) {
    const text = `it has stopped, because ${census.unreadyCount} of ${census.nodes.length} nodes are not ready`;
    reasons.push({ rule: "ClusterUnhealthy", text });
  }
  if (roomForNodes(scan.flags, census) <= 0) {
    const text = `the cluster has reached max-nodes-total (${scan.flags["max-nodes-total"]}), which counts nodes of no group too`;
    reasons.push({ rule: "MaxNodesTotal", text });
  }
  return reasons;
}

function describeHindrance({ flags }: Scan, { own }: Prospect, hindrance: Hindrance): string {
  switch (hindrance.rule) {
    case "NodeGroupUnhealthy":
      return `only ${own.ready.length} of its ${own.target} nodes are ready, so it is not grown`;
    case "NodeGroupBackoff":
      return `in backoff after a failed scale-up, until ${formatDuration(hindrance.endsAtMs)}`;
    case "NodeGroupMax":
      return `at its maximum of ${counted(own.group.max, "node")}`;
    default: {
      const limits = hindrance.resources.map(limitFlagOf).map((flag) => `${flag} (${flags[flag].max})`);
      return `one more node would pass ${listed(limits)}`;
    }
  }
}

function groupAnswer(scan: Scan, prospect: Prospect, pod: Pod): GroupAnswer {
  const { snapshot, world } = scan;
  const { own, template, hindrances } = prospect;
  const { group } = own;
  const obstaclesOn = (model: Template) =>
    snapshot.supposing(() => snapshot.obstaclesTo(pod, snapshot.addCopyOf(model)));
  const obstacles = obstaclesOn(template);
  const reasons: Reason[] = obstacles.map(({ plugin, detail }) => ({
    rule: plugin,
    text: `a new node would not take the pod: ${detail}`,
  }));
  const [real] = obstaclesOn({ node: realNodeLike(world, group, template.node), pods: template.pods });
  const model = template.source === "provider" ? "the provider's template" : "the node that it copies";
  if (obstacles.length > 0 && !real) {
    reasons.push({ rule: "NodeGroupTemplate", text: `a real new node would, but the autoscaler goes by ${model}` });
  } else if (obstacles.length === 0 && real) {
    const text = `${model} takes the pod, but a real new node would not: ${real.detail}`;
    reasons.push({ rule: "NodeGroupTemplate", text });
  }
  for (const hindrance of hindrances) {
    reasons.push({ rule: hindrance.rule, text: describeHindrance(scan, prospect, hindrance) });
  }
  if (isCutOff(world, group)) reasons.push({ rule: "ZoneDown", text: "its zone is down" });
  else if (stockOutOf(world, group)) reasons.push({ rule: "StockOut", text: "the provider is out of machines" });
  if (bootsTooSlowly(group, scan.flags)) {
    const text = `its nodes take ${formatDuration(group.bootTimeMs)} to boot, longer than max-node-provision-time`;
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
const DISAPPOINTMENTS = ["StockOut", "ZoneDown", "MaxNodeProvisionTime", "NodeGroupTemplate"];

function summaryOf(pod: Pod, reasons: readonly Reason[], groups: readonly GroupAnswer[]): string {
  if (reasons.length > 0) return `The autoscaler adds no node: ${reasons.map(({ text }) => text).join("; ")}.`;
  const fitting = groups.filter(({ fits }) => fits);
  const namesOf = (some: readonly GroupAnswer[]) => listed(some.map(({ group }) => group));
  const delivers = ({ reasons }: GroupAnswer) => !reasons.some(({ rule }) => DISAPPOINTMENTS.includes(rule));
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
export function scaleUpExplainer(world: World, config: AutoscalerConfig): (pod: Pod) => NoNewNode {
  const scan = new Scan(world, config, "explain");
  const census = takeCensus(scan);
  const prospects = prospectsOf(scan, census, waitingPods(scan));
  const shared = clusterReasons(scan, census);
  return (pod) => {
    const reasons = [...podReasons(scan, pod), ...shared];
    const groups = prospects.map((prospect) => groupAnswer(scan, prospect, pod));
    const summary = summaryOf(pod, reasons, groups);
    const details = groups.flatMap((answer) => detailsOf(scan, answer));
    const width = Math.max(...groups.map(({ group }) => group.length));
    const lines = [summary, ...details.map(([name, text]) => `  ${name!.padEnd(width)}  ${text}`)];
    return { pod: refOf(pod), reasons, groups, summary, details, lines };
  };
}
