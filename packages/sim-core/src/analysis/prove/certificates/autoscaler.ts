// The Cluster Autoscaler moves no pod. It adds no node, since no pod lacks one. It drains none, since each of its nodes
// is too full by the pods that stay there, or is emptied by the timeline before it has been unneeded for long enough.

import { nodeRef, refOf } from "../../../api/ref.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { World } from "../../../engine/world.ts";
import { groupOfNode } from "../../../provisioning/cloud/node-group.ts";
import { utilizationOf } from "../../../provisioning/cluster-autoscaler/scale-down/utilization.ts";
import { Scan } from "../../../provisioning/cluster-autoscaler/scan.ts";
import { flagsOf } from "../../../provisioning/cluster-autoscaler/settings.ts";
import { annotationOf } from "../../../provisioning/cluster-autoscaler/taints-and-annotations.ts";
import type { Scenario } from "../../../scenario/scenario.ts";
import { groupBy } from "../../../support/collections.ts";
import { demand } from "./conditions.ts";
import type { Mover } from "./movers.ts";
import type { Plan } from "./plan.ts";
import type { Timetable } from "./timetable.ts";

export const isAutoscaled = ({ nodeGroups }: Scenario, { store }: World, node: string): boolean =>
  groupOfNode(nodeGroups, store.get<Node>(nodeRef(node))!) !== undefined;

/** Gives the drained nodes that it may then remove. */
export function checkScaleDown(
  scenario: Scenario,
  plan: Plan,
  start: World,
  movers: readonly Mover[],
  timetable: Timetable,
): string[] {
  const { nodeGroups: groups, settings, features } = scenario;
  const flags = flagsOf(settings.autoscaler, features);
  if (groups.length === 0 || !flags["scale-down-enabled"]) return [];
  const emptiest = start.fork(start.chooser);
  for (const pod of movers.flatMap(({ change, originals }) => (change ? originals : []))) emptiest.erase(refOf(pod));
  const scan = new Scan(emptiest, { groups, flags, scheduler: settings.scheduler }, "explain");
  const removable = [...groupBy(start.store.list<Node>("Node"), (node) => groupOfNode(groups, node))]
    .flatMap(([group, nodes]) => (group && nodes.length > group.min ? nodes : []))
    .filter((node) => annotationOf(node, "scale-down-disabled") !== "true");

  return removable.flatMap((node) => {
    const { name } = node.metadata;
    const { share, threshold } = utilizationOf(scan, node);
    const drain = timetable.episodes.find(({ nodes }) => nodes?.includes(name));
    if (share > threshold && !drain) return [];
    const unneededFromMs = share > threshold ? drain!.at.leastMs : 0;
    const evictsDaemons =
      flags["daemonset-eviction-for-empty-nodes"] ||
      start.store.podsOn(name).some((pod) => annotationOf(pod, "enable-ds-eviction") === "true");
    demand(
      "scale-down",
      drain &&
        drain.at.mostMs + timetable.takesMs(drain) < unneededFromMs + flags["scale-down-unneeded-time"] &&
        !plan.uncordons.some(({ nodes }) => nodes.includes(name)) &&
        !evictsDaemons &&
        !node.metadata.finalizers?.length,
      `the autoscaler may find ${name} unneeded, and move its pods`,
    );
    return name;
  });
}
