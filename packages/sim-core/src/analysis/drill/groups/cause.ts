// Why a finding came about. Findings with the same cause are told, exported and fixed as one.

import { kindOfRef, nameOfRef, type Ref } from "../../../api/ref.ts";
import type { FieldPath } from "../../../support/input-error.ts";
import { own } from "../../../support/json.ts";

/** How Kubernetes works, and no mistake in this cluster. */
const OF_EVERY_CLUSTER = {
  oneReplica: "A workload with one replica is down while its pod is replaced",
  deadNode: "A StatefulSet waits on a dead node until the node is deleted",
  volumeOnDeadNode: "A ReadWriteOnce volume stays on a dead node until the node is deleted",
  zoneSpread: "A hard zone spread cannot be met until a lost zone is back",
  zonalVolume: "A pod waits for its volume until a lost zone is back",
};

const WEAKNESSES = {
  sharedNode: "Too many replicas run on one node",
  sharedZone: "Too many replicas run in one zone",
  rolloutStrategy: "A rollout stops too many pods at once",
  evictedTogether: "Too many pods are evicted at once",
  lastReadyPod: "Only one of the replicas was Ready",
  preempted: "Pods of a higher priority take the room",
  noController: "No controller replaces a lost pod",
  noRoom: "The nodes have too little room",
  noOtherNode: "No other node takes the pods",
  rule: "A rule holds pods up",
  unknown: "Pods stop, and are not replaced",
};

const RULES: Record<string, string> = {
  PodDisruptionBudget: "A disruption budget allows no eviction",
  ResourceQuota: "A quota has no room for a new pod",
  NodeAffinity: "Pods are pinned to too few nodes",
  PodTopologySpread: "A spread constraint cannot be met",
  InterPodAffinity: "A pod affinity or anti-affinity cannot be met",
  NodePorts: "A host port is taken on every node",
  VolumeBinding: "A volume cannot follow its pod",
  VolumeZone: "A volume cannot follow its pod",
  MultiAttach: "A volume is still attached to another node",
  NodeNotReady: "Pods on a dead node are not replaced",
};

export type CauseType = keyof typeof OF_EVERY_CLUSTER | keyof typeof WEAKNESSES;

export interface FindingCause {
  type: CauseType;
  /** For the type `rule`: a scheduler plugin, a kind such as `ResourceQuota`, or a field. */
  rule?: string;
  /** What would have to change: an object, or for `noRoom` the node pools. Without it, the cause is the cluster's. */
  of?: string;
  /** For the type `rule`: which of the `fields` in the finding's `causes` it is. */
  path?: FieldPath;
}

export const causeKey = ({ type, rule, of }: FindingCause): string => [type, rule, of].filter(Boolean).join(" ");

export const isTrueOfEveryCluster = ({ cause }: { cause: FindingCause }): boolean => cause.type in OF_EVERY_CLUSTER;

/** It is about where pods run now, so no change helps before they are replaced. */
export const isOfPlacement = ({ type }: FindingCause): boolean => type === "sharedNode" || type === "sharedZone";

export function titleOf({ type, rule, of }: FindingCause, workloads: readonly Ref[]): string {
  if (type === "deadNode" && workloads.some((workload) => kindOfRef(workload) !== "StatefulSet"))
    return "A pod with a fixed name waits on a dead node until the node is deleted";
  if (type === "noRoom" && of) return `The nodes of ${of} have too little room`;
  if (rule) return own(RULES, rule) ?? `Pods are held up by ${rule}`;
  return { ...OF_EVERY_CLUSTER, ...WEAKNESSES }[type];
}

/** The words of a file name. */
export const causeWords = ({ type, rule, of }: FindingCause): string =>
  `${of?.includes("/") && type !== "noRoom" ? nameOfRef(of) : (of ?? "")} ${(rule ?? type).replace(/\B[A-Z]/g, " $&")}`;
