import type { FieldOfObject } from "../api/admission.ts";
import type { Ref } from "../api/ref.ts";
import type { ResourceList } from "../api/shapes/meta.ts";
import type { FieldPath } from "../support/input-error.ts";
import type { CauseKind } from "./causes.ts";

export type BlockedAs =
  /** Its pods exist and no node takes them. */
  | "stranded"
  /** Admission refuses its pods. */
  | "refused"
  /** Its pods have a node and do not become Ready. */
  | "notReady"
  | "rolloutStalled"
  | "drainBlocked";

/** A rule of the scheduler that keeps a pod off a node. */
export interface RejectedBy {
  plugin: string;
  reason: string;
  /** From the pod's root. */
  field?: FieldPath;
}

/** One link of what waits for what. */
export interface Blocker {
  /** The workload (as `workloadOf` gives it) that waits; for a drain, the one whose pod cannot be evicted. */
  workload: Ref;
  problem: BlockedAs;
  /** One sentence: `No old pod may stop: maxUnavailable 25% of 3 rounds down to 0.` */
  summary: string;
  /** Lines under the summary. Cells of a line are aligned with those of the other lines. */
  details?: string[][];
  /**
   * What stands in the way, for programs to group findings by: a scheduler plugin's name, a kind such as
   * `ResourceQuota`, a field such as `maxUnavailable`, the name of a policy or a webhook.
   */
  rules: string[];
  /** The kinds of cause among those; for a pod that fits nowhere, only on the nodes that come nearest. */
  kinds: CauseKind[];
  /** The fields behind it; reports add their file and line. */
  fields?: FieldOfObject[];
  /** The nodes that come nearest to taking the pod, and what they are short of. */
  shortage?: { resource: string; nodes: string[] };
  /** The nodes that are down, where that is part of the cause. */
  downNodes?: string[];
  /** What one pod asks of the quota that refuses it. */
  requested?: ResourceList;
  /** What the user asked to do to the workload, where that is what is refused. */
  request?: "create" | "change" | "delete" | "scale";
  /** What is refused is a deletion, a scale or the like, which says nothing of whether its pods are admitted. */
  keepsPods?: boolean;
  /** The pods that it holds up. */
  pods?: Ref[];
  /** For pods that no node takes: every node, with like ones together and the nearest to fitting first. */
  rejections?: readonly { nodes: string[]; obstacles: RejectedBy[] }[];
  /** The node being drained. */
  node?: Ref;
}
