// Each group as a scale-up sees it: its next node, and what keeps it from growing.

import type { Pod } from "../../../api/shapes/pod.ts";
import { sumOf } from "../../../support/collections.ts";
import { type ClusterState, isGroupHealthy, type NodeGroupState, roomAbove, upcomingCount } from "../cluster-state.ts";
import { capacityOf, LIMITED_RESOURCES, type LimitedResource, limitOf } from "../limits.ts";
import type { Scan } from "../scan.ts";
import { type SourcedTemplate, templateOf } from "../templates.ts";
import { backoffEndOf } from "./backoff.ts";
import { groupAlike } from "./pending.ts";

/** The texts are upstream's. */
export type SkipReason =
  | { rule: "NodeGroupUnhealthy"; reason: "not ready for scale-up" }
  | { rule: "NodeGroupBackoff"; reason: "in backoff after failed scale-up"; endsAtMs: number }
  | { rule: "NodeGroupMax"; reason: "max node group size reached" }
  | { rule: "ClusterResourceLimit"; reason: string; resources: LimitedResource[] };

export interface ScaleUpOption {
  own: NodeGroupState;
  template: SourcedTemplate;
  /** How many more of its nodes `cores-total` and `memory-total` allow. */
  affordable: number;
  /** In upstream's order, which reports only the first. */
  skipReasons: SkipReason[];
}

export function scaleUpOptionsOf(scan: Scan, clusterState: ClusterState, waiting: readonly Pod[]): ScaleUpOption[] {
  const samples = groupAlike(waiting).map((alike) => alike[0]!);
  const templated = clusterState.groups.map((own) => ({ own, template: templateOf(scan, own, samples) }));
  const leftOf = (resource: LimitedResource) =>
    (limitOf(scan.flags, resource, "max") || Number.POSITIVE_INFINITY) -
    sumOf(clusterState.usableUnmanaged, (node) => capacityOf(node, resource)) -
    sumOf(templated, ({ own, template }) => own.target * capacityOf(template.node, resource));
  const left = { cpu: leftOf("cpu"), memory: leftOf("memory") };

  return templated.map(({ own, template }) => {
    const affordableBy = (resource: LimitedResource) => {
      const each = capacityOf(template.node, resource);
      return each > 0 ? Math.floor(left[resource] / each) : Number.POSITIVE_INFINITY;
    };
    const resources = LIMITED_RESOURCES.filter((resource) => affordableBy(resource) < 1);
    const endsAtMs = backoffEndOf(scan, own.group);
    const skipReasons: SkipReason[] = [];
    if (!isGroupHealthy(scan, own)) skipReasons.push({ rule: "NodeGroupUnhealthy", reason: "not ready for scale-up" });
    if (endsAtMs !== undefined) {
      skipReasons.push({ rule: "NodeGroupBackoff", reason: "in backoff after failed scale-up", endsAtMs });
    }
    if (roomAbove(own) <= 0) skipReasons.push({ rule: "NodeGroupMax", reason: "max node group size reached" });
    if (resources.length > 0) {
      const reason = `max cluster ${resources.join(", ")} limit reached`;
      skipReasons.push({ rule: "ClusterResourceLimit", reason, resources });
    }
    return { own, template, affordable: Math.min(...LIMITED_RESOURCES.map(affordableBy)), skipReasons };
  });
}

/** Stands a copy of its template in for each node that is on its way. Gives the group of each copy. */
export function addUpcomingNodes({ snapshot }: Scan, options: readonly ScaleUpOption[]): Map<string, NodeGroupState> {
  const upcoming = new Map<string, NodeGroupState>();
  for (const { own, template } of options) {
    for (const node of own.starting) snapshot.removeNode(node.metadata.name);
    for (let left = upcomingCount(own); left > 0; left--) upcoming.set(snapshot.addCopyOf(template), own);
  }
  return upcoming;
}
