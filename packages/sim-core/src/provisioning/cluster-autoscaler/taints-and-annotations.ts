// The taints and annotations that the autoscaler writes or obeys, and how it sorts pods and nodes by them.

import { withSpec } from "../../api/edits.ts";
import { isNodeReady } from "../../api/node-state.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node, Taint } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { NOT_READY_TAINT } from "../../api/well-known.ts";
import { isDaemonSetPod } from "../../api/workload.ts";
import type { AutoscalerFlags } from "./settings.ts";

export const TO_BE_DELETED = { key: "ToBeDeletedByClusterAutoscaler", effect: "NoSchedule" } as const;
/** Upstream puts the time in its value. Nothing reads that, and it would hide that a cluster goes round in circles. */
export const DELETION_CANDIDATE = { key: "DeletionCandidateOfClusterAutoscaler", effect: "PreferNoSchedule" } as const;
export const GPU = "nvidia.com/gpu";

const DOMAIN = "cluster-autoscaler.kubernetes.io/";

type AnnotationName =
  | "safe-to-evict"
  | "safe-to-evict-local-volumes"
  | "scale-down-disabled"
  | "pod-scale-up-delay"
  | "daemonset-pod"
  | "enable-ds-eviction";

export const annotationFor = (annotation: AnnotationName): string => DOMAIN + annotation;

export const annotationOf = (
  { metadata: { annotations } }: KubeObject,
  annotation: AnnotationName,
): string | undefined => annotations?.[annotationFor(annotation)];

export const isDaemonPod = (pod: Pod): boolean => isDaemonSetPod(pod) || annotationOf(pod, "daemonset-pod") === "true";

/** It never moves to another node. */
export const belongsToNode = (pod: Pod): boolean => isDaemonPod(pod) || isMirrorPod(pod);

export const isExpendable = ({ spec }: Pod, flags: AutoscalerFlags): boolean =>
  (spec.priority ?? 0) < flags["expendable-pods-priority-cutoff"];

export const hasTaint = (node: Node, { key }: Taint): boolean =>
  node.spec.taints?.some((taint) => taint.key === key) ?? false;

export const withTaint = (node: Node, taint: Taint): Node => ({
  ...node,
  spec: { ...node.spec, taints: [...(node.spec.taints ?? []), taint] },
});

export function withoutTaint(node: Node, { key }: Taint): Node {
  const taints = node.spec.taints?.filter((taint) => taint.key !== key);
  return withSpec(node, { taints: taints?.length ? taints : undefined });
}

const isStartupTaint = ({ key }: Taint, flags: AutoscalerFlags) =>
  key.startsWith(`startup-taint.${DOMAIN}`) ||
  key.startsWith(`ignore-taint.${DOMAIN}`) ||
  flags["startup-taint"].includes(key) ||
  flags["ignore-taint"].includes(key);

const CONDITION_TAINT =
  /^node\.kubernetes\.io\/(?:not-ready|unreachable|unschedulable|network-unavailable|(?:memory|disk|pid)-pressure)$/;
const TRANSIENT_TAINTS: readonly string[] = [
  TO_BE_DELETED.key,
  DELETION_CANDIDATE.key,
  "node.cloudprovider.kubernetes.io/uninitialized",
  "node.cloudprovider.kubernetes.io/shutdown",
  "cloud.google.com/impending-node-termination",
  "NodeWithImpairedVolumes",
];

/** It tells of one node's present state, so a new node is not expected to have it. */
export const isTransientTaint = (taint: Taint, flags: AutoscalerFlags): boolean =>
  TRANSIENT_TAINTS.includes(taint.key) ||
  CONDITION_TAINT.test(taint.key) ||
  isStartupTaint(taint, flags) ||
  taint.key.startsWith(`status-taint.${DOMAIN}`) ||
  flags["status-taint"].includes(taint.key);

/** To the autoscaler, a node is not ready until its startup taints are gone. */
export const countsAsReady = (node: Node, flags: AutoscalerFlags): boolean =>
  isNodeReady(node) &&
  !node.spec.taints?.some((taint) => taint.key === NOT_READY_TAINT || isStartupTaint(taint, flags));
