// Changes to the Cluster Autoscaler's flags.

import type { Node } from "../../../api/shapes/node.ts";
import type { AutoscalerSettings } from "../../../provisioning/cluster-autoscaler/settings.ts";
import { whyNodeStays } from "../../../provisioning/provisioners.ts";
import { escalating, type ProposedChange } from "../change.ts";
import type { Incident } from "../incident.ts";
import { countsUpTo, pendingPods } from "./nodes.ts";

const HIGHER_THRESHOLDS = [0.6, 0.7, 0.8, 0.9];

const setting = (flag: keyof AutoscalerSettings, value: boolean | number, tradeOff?: string): ProposedChange => ({
  title: `Run the autoscaler with --${flag}=${value}`,
  tradeOff,
  edits: { settings: { autoscaler: { [flag]: value } } },
});

/** By the autoscaler's reason to keep a node. */
const TO_REMOVE_A_NODE: Record<string, (flags: AutoscalerSettings) => ProposedChange[]> = {
  NotUnderutilized: (flags) => [
    ...(flags["ignore-daemonsets-utilization"] ? [] : [setting("ignore-daemonsets-utilization", true)]),
    ...escalating(
      HIGHER_THRESHOLDS.filter((share) => share > flags["scale-down-utilization-threshold"]).map((share) =>
        setting("scale-down-utilization-threshold", share, "Busier nodes are drained too, so pods move more often."),
      ),
    ),
  ],
  LocalStorageRequested: () => [
    setting("skip-nodes-with-local-storage", false, "Pods lose what is in their emptyDir when their node goes."),
  ],
  UnmovableKubeSystemPod: () => [
    setting("skip-nodes-with-system-pods", false, "Pods of kube-system that have no budget are evicted too."),
  ],
  ScaleDownDisabled: () => [setting("scale-down-enabled", true, "Pods are evicted when their node is not needed.")],
};

function scaleDownChanges({ world, violated }: Incident, flags: AutoscalerSettings): ProposedChange[] {
  if (!violated.some(({ check }) => check === "nodes" || check === "cost")) return [];
  const reasons = world.store.list<Node>("Node").flatMap((node) => whyNodeStays(world, node)?.reasons ?? []);
  return [...new Set(reasons.map(({ rule }) => rule))].flatMap((rule) => TO_REMOVE_A_NODE[rule]?.(flags) ?? []);
}

function scaleUpChanges(incident: Incident, flags: AutoscalerSettings): ProposedChange[] {
  const waiting = incident.causes("MaxNodesTotal").flatMap(pendingPods);
  if (waiting.length === 0) return [];
  const present = Math.max(flags["max-nodes-total"], incident.world.store.list("Node").length);
  return escalating(countsUpTo(waiting.length).map((more) => setting("max-nodes-total", present + more)));
}

export function autoscalerChanges(incident: Incident): ProposedChange[] {
  const { nodeGroups, settings } = incident.resolved.scenario;
  if (nodeGroups.length === 0) return [];
  return [...scaleDownChanges(incident, settings.autoscaler), ...scaleUpChanges(incident, settings.autoscaler)];
}
