// Changes to where a pod may run. A rule is relaxed only if it keeps the pod off every node.

import { mergePatch } from "../../../api/patches/merge-patch.ts";
import { allowsNode } from "../../../api/selector.ts";
import { formatSelector } from "../../../api/selector-text.ts";
import type { LabelSelector } from "../../../api/shapes/meta.ts";
import type { Node } from "../../../api/shapes/node.ts";
import { blockingTaint, formatTaint } from "../../../api/taints.ts";
import { PREFERRED, REQUIRED } from "../../../api/well-known.ts";
import { templateOf } from "../../../api/workload.ts";
import { isMap, type JsonMap, valueAt } from "../../../support/json.ts";
import { asLastResort, type Patch, type ProposedChange, patching } from "../change.ts";
import type { Incident } from "../incident.ts";
import { pendingPods } from "./nodes.ts";
import { namesOf } from "./rollout.ts";
import { pointer, toTemplate, type Written, whereWritten } from "./where-written.ts";

const ANYWHERE = "The pods may then run on any node, whatever the rule was for.";

/** Kubernetes' and the autoscalers' own taints keep pods from nodes that are unfit or are the control plane. */
const SYSTEM_TAINT = /kubernetes\.io\/|karpenter\.sh\/|ClusterAutoscaler$/;

const preferring = (terms: readonly unknown[]) => terms.map((preference) => ({ weight: 100, preference }));

function selectorAsPreference({ object, path, entries: [labels], parent }: Written): Patch {
  const matchExpressions = Object.entries(labels!).map(([key, value]) => ({ key, operator: "In", values: [value] }));
  const given = valueAt(parent, ["affinity"]);
  const earlier = valueAt(given, ["nodeAffinity", PREFERRED]) ?? [];
  const preferred = [earlier, preferring([{ matchExpressions }])].flat();
  const value = mergePatch(isMap(given) ? given : {}, { nodeAffinity: { [PREFERRED]: preferred } });
  return {
    target: object,
    json: [
      { op: "remove", path: pointer(path) },
      { op: "add", path: pointer([...path.slice(0, -1), "affinity"]), value },
    ],
  };
}

function affinityAsPreference({ object, path, entries: [required], parent }: Written): Patch {
  const value = [valueAt(parent, [PREFERRED]) ?? [], preferring([required!.nodeSelectorTerms].flat())].flat();
  return {
    target: object,
    json: [
      { op: "remove", path: pointer(path) },
      { op: "add", path: pointer([...path.slice(0, -1), PREFERRED]), value },
    ],
  };
}

function tolerating(incident: Incident): ProposedChange[] {
  return incident.causesOf("TaintToleration").flatMap((cause) => {
    const [[pod], [workload]] = [pendingPods(cause), incident.workloadsOf([cause])];
    if (!pod || !workload) return [];
    const taint = cause.world.store
      .list<Node>("Node")
      .flatMap((node) => (allowsNode(pod.spec, node) && blockingTaint(node, pod.spec.tolerations)) || [])
      .find(({ key }) => !SYSTEM_TAINT.test(key));
    if (!taint) return [];
    const { key, value, effect } = taint;
    const added: JsonMap = value ? { key, value, effect } : { key, operator: "Exists", effect };
    const tolerations = [...(templateOf(workload).spec.tolerations ?? []), added];
    return patching(
      `Let ${namesOf([workload])} tolerate the taint ${formatTaint(taint)}`,
      [toTemplate(workload, { spec: { tolerations } })],
      "It may then take room on nodes that were set aside for other pods.",
    );
  });
}

function requiring(incident: Incident): ProposedChange[] {
  return incident.violated.flatMap(({ check, args }) => {
    const { nodeSelector: wanted } = args as { nodeSelector?: LabelSelector };
    const { matchLabels = {}, matchExpressions = [] } = wanted ?? {};
    if (check !== "placed" || matchExpressions.length + Object.keys(matchLabels).length === 0) return [];
    const spec = {
      ...(Object.keys(matchLabels).length > 0 && { nodeSelector: matchLabels }),
      ...(matchExpressions.length > 0 && {
        affinity: { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [{ matchExpressions }] } } },
      }),
    };
    // Which pods are evicted is not known beforehand, and a second term would replace the workload's own.
    const workloads = args.target?.by === "evicted" ? [] : incident.coveredBy([args.target!]);
    const free = workloads.filter((workload) => !templateOf(workload).spec.affinity?.nodeAffinity?.[REQUIRED]);
    return patching(
      `Require nodes with ${formatSelector(wanted!)} for ${namesOf(free)}`,
      free.map((workload) => toTemplate(workload, { spec })),
      "A pod waits if those nodes are full.",
    );
  });
}

function relaxing(incident: Incident): ProposedChange[] {
  const workloads = incident.workloadsOf(incident.causesOf("NodeAffinity"));
  return asLastResort([
    ...patching(
      "Make the nodeSelector a preference",
      whereWritten(incident, workloads, ["nodeSelector"]).map(selectorAsPreference),
      ANYWHERE,
    ),
    ...patching(
      "Make the node affinity a preference",
      whereWritten(incident, workloads, ["affinity", "nodeAffinity", REQUIRED]).map(affinityAsPreference),
      ANYWHERE,
    ),
    ...tolerating(incident),
  ]);
}

export const placementChanges = (incident: Incident): ProposedChange[] => [
  ...requiring(incident),
  ...relaxing(incident),
];
