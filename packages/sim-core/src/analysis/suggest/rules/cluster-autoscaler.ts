// Changes to the Cluster Autoscaler's flags.

import type { Ref } from "../../../api/ref.ts";
import type { Workload } from "../../../api/shapes/workloads.ts";
import { isWorkload, templateOf } from "../../../api/workload.ts";
import type { StayCause } from "../../../engine/causes.ts";
import { workloadOf } from "../../../engine/ownership.ts";
import type { AutoscalerSettings } from "../../../provisioning/cluster-autoscaler/settings.ts";
import { annotationFor } from "../../../provisioning/cluster-autoscaler/taints-and-annotations.ts";
import { escalating, type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { distinct } from "../incident.ts";
import { countsUpTo, pendingPods } from "./nodes.ts";
import { namesOf } from "./rollout.ts";
import { toTemplate } from "./where-written.ts";

const HIGHER_THRESHOLDS = [0.6, 0.7, 0.8, 0.9];

const setting = (flag: keyof AutoscalerSettings, value: boolean | number, tradeOff?: string): ProposedChange => ({
  title: `Run the autoscaler with --${flag}=${value}`,
  tradeOff,
  edits: { settings: { autoscaler: { [flag]: value } } },
});

/** By the autoscaler's reason to keep a node. */
const TO_REMOVE_A_NODE: Partial<Record<StayCause, (flags: AutoscalerSettings) => ProposedChange[]>> = {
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

/** Narrower than the flag, which holds for every pod. */
function markingVolumes({ world: { store } }: Incident, pods: readonly Ref[]): ProposedChange[] {
  const owners = pods.flatMap((pod) => store.get(workloadOf(store, store.get(pod)!)) ?? []);
  const workloads = distinct(owners.filter(isWorkload));
  const marked = (workload: Workload) => {
    const local = templateOf(workload).spec.volumes?.filter(({ emptyDir, hostPath }) => emptyDir ?? hostPath) ?? [];
    const annotations = { [annotationFor("safe-to-evict-local-volumes")]: local.map(({ name }) => name).join(",") };
    return local.length > 0 ? toTemplate(workload, { metadata: { annotations } }) : [];
  };
  return patching(
    `Mark the local volumes of ${namesOf(workloads)} as safe to evict`,
    workloads.flatMap(marked),
    "These pods lose what is in those volumes when their node goes.",
  );
}

function scaleDownChanges(incident: Incident, flags: AutoscalerSettings): ProposedChange[] {
  const reasons = incident.reasonsToKeepNodes();
  return [
    ...markingVolumes(
      incident,
      reasons.flatMap(({ rule, pod }) => (rule === "LocalStorageRequested" ? pod! : [])),
    ),
    ...[...new Set(reasons.map(({ rule }) => rule))].flatMap((rule) => TO_REMOVE_A_NODE[rule]?.(flags) ?? []),
  ];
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
