// Where a DaemonSet wants a pod, and what that pod looks like.

import { withSpec } from "../../api/edits.ts";
import { controllerOf } from "../../api/ref.ts";
import { allowsNode } from "../../api/selector.ts";
import type { Node, NodeSelector, Toleration } from "../../api/shapes/node.ts";
import type { Pod, PodSpec, PodTemplate } from "../../api/shapes/pod.ts";
import type { DaemonSet } from "../../api/shapes/workloads.ts";
import { blockingTaint, isTolerated } from "../../api/taints.ts";
import { NOT_READY_TAINT, UNREACHABLE_TAINT, UNSCHEDULABLE_TAINT } from "../../api/well-known.ts";
import { deepFreeze } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";
import { blankPod } from "../owned/pod-control.ts";

const NODE_NAME_FIELD = "metadata.name";

const tolerationOf = (key: string, effect: Toleration["effect"]): Toleration => ({ key, operator: "Exists", effect });

const tolerationsOf = memoByIdentity(({ tolerations = [], hostNetwork }: PodSpec): Toleration[] => {
  const pressures = ["disk-pressure", "memory-pressure", "pid-pressure"].map((name) => `node.kubernetes.io/${name}`);
  const added = [
    ...[NOT_READY_TAINT, UNREACHABLE_TAINT].map((key) => tolerationOf(key, "NoExecute")),
    ...[...pressures, UNSCHEDULABLE_TAINT].map((key) => tolerationOf(key, "NoSchedule")),
    ...(hostNetwork ? [tolerationOf("node.kubernetes.io/network-unavailable", "NoSchedule")] : []),
  ];
  const isReplaced = (given: Toleration) =>
    given.operator === "Exists" && added.some(({ key, effect }) => key === given.key && effect === given.effect);
  return deepFreeze([...tolerations.filter((given) => !isReplaced(given)), ...added]);
});

/** `keep`: a taint bars a new pod, but one that is there may stay. */
export type Placement = "run" | "keep" | "none";

export function placementOn({ spec: { template } }: DaemonSet, node: Node): Placement {
  const { spec } = template;
  if ((spec.nodeName && spec.nodeName !== node.metadata.name) || !allowsNode(spec, node)) return "none";
  const tolerations = tolerationsOf(spec);
  if (!blockingTaint(node, tolerations)) return "run";
  return node.spec.taints!.some((taint) => taint.effect === "NoExecute" && !isTolerated(taint, tolerations))
    ? "none"
    : "keep";
}

/** The pod is tied to its node by affinity, and still goes through the scheduler. */
export function podOn(set: DaemonSet, template: PodTemplate, nodeName: string): Pod {
  const blank = blankPod(set, template);
  const required: NodeSelector = {
    nodeSelectorTerms: [{ matchFields: [{ key: NODE_NAME_FIELD, operator: "In", values: [nodeName] }] }],
  };
  const { affinity } = blank.spec;
  const nodeAffinity = { ...affinity?.nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: required };
  const tolerations = tolerationsOf(blank.spec);
  return withSpec(blank, { tolerations, affinity: { ...affinity, nodeAffinity } });
}

/** The pod that the DaemonSet would create on that node, if any. */
export const daemonPodFor = (set: DaemonSet, node: Node): Pod | undefined =>
  placementOn(set, node) === "run" ? podOn(set, set.spec.template, node.metadata.name) : undefined;

/** The node that a DaemonSet's pod is on, or is meant for. */
export function targetNodeOf(pod: Pod): string | undefined {
  if (pod.spec.nodeName || controllerOf(pod)?.kind !== "DaemonSet") return pod.spec.nodeName;
  const terms = pod.spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return terms?.flatMap(({ matchFields = [] }) => matchFields).find(({ key }) => key === NODE_NAME_FIELD)?.values?.[0];
}
