// What a scheduler plugin is. Each works out what it can once per pod, and then answers per node with numbers alone.

import type { KubeObject } from "../api/shapes/meta.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { StoreReader } from "../engine/state/store.ts";
import type { FieldPath } from "../support/input-error.ts";
import { deepEqual } from "../support/json.ts";
import type { Cluster, PodInfo } from "./cluster/cluster.ts";
import type { PluginArgs } from "./config.ts";

export const MAX_SCORE = 100;

/** The pod being placed, and all that a plugin may consult. */
export interface Subject extends PodInfo {
  readonly cluster: Cluster;
  readonly store: StoreReader;
  readonly args: PluginArgs;
}

export interface Rejection {
  readonly plugin: string;
  /** Kubernetes' own words. */
  readonly reasons: readonly string[];
  /** Whether removing pods from the node could change the answer. */
  readonly preemptionMayHelp: boolean;
}

export const resolvable = (plugin: string, ...reasons: string[]): Rejection => ({
  plugin,
  reasons,
  preemptionMayHelp: true,
});

export const unresolvable = (plugin: string, ...reasons: string[]): Rejection => ({
  plugin,
  reasons,
  preemptionMayHelp: false,
});

/** One rule that a node fails, for people. */
export interface Obstacle {
  plugin: string;
  /** Kubernetes' own words. */
  reason: string;
  /** The facts behind it: `needs 1.3Gi memory, 900Mi free, 431Mi short`. */
  detail: string;
  /** The part of the pod that asks for it, from the pod's root. */
  field?: FieldPath;
  /** In millicores for `cpu`, and whole units for the rest. */
  shortage?: { resource: string; need: number; free: number; shortfall: number };
}

export const obstacle = ({ plugin, reasons }: Rejection, detail: string, field?: FieldPath): Obstacle => ({
  plugin,
  reason: reasons[0]!,
  detail,
  field,
});

export interface Filter {
  check(slot: number): Rejection | undefined;
  /**
   * `check` for a run of nodes, in a loop that the compiler can make tight: moves those of `slots[from..to)` that
   * pass to the front of that range, and returns where they end.
   */
  sift?(slots: Int32Array, from: number, to: number): number;
  /** Every rule of this plugin that the node fails. Asked only where `check` rejects. */
  explain(slot: number): Obstacle[];
  /** For a filter that counts pods across nodes: suppose that one more (1) or one less (-1) were on that node. */
  update?(other: PodInfo, slot: number, sign: 1 | -1): void;
  /** No other node need be looked at. */
  readonly onlyNodes?: ReadonlySet<string>;
  /** Set when the pod can go nowhere, whatever the node. */
  readonly veto?: Rejection;
}

/** Sifts by any test. */
export function keepWhere(slots: Int32Array, from: number, to: number, passes: (slot: number) => boolean): number {
  let end = from;
  for (let at = from; at < to; at++) if (passes(slots[at]!)) slots[end++] = slots[at]!;
  return end;
}

/** Sifts by a column in which 0 is a pass. */
export function keepZeros(values: Int32Array, slots: Int32Array, from: number, to: number): number {
  let end = from;
  for (let at = from; at < to; at++) if (values[slots[at]!] === 0) slots[end++] = slots[at]!;
  return end;
}

export const vetoing = (veto: Rejection, detail: string, field: FieldPath): Filter => ({
  veto,
  check: () => veto,
  explain: () => [obstacle(veto, detail, field)],
});

/** Per change, whether a pod that the plugin rejected is worth another attempt. `other` has, or had, a node. */
export interface RetryHints {
  podArrived?(pod: Pod, other: Pod): boolean;
  podLeft?(pod: Pod, other: Pod): boolean;
  podChanged?(pod: Pod, before: Pod, after: Pod): boolean;
  nodeChanged?(pod: Pod, before: Node | undefined, after: Node | undefined): boolean;
  objectChanged?(pod: Pod, object: KubeObject): boolean;
}

export const isNewOrRelabelled = (_pod: Pod, before: Node | undefined, after: Node | undefined): boolean =>
  after !== undefined && (!before || !deepEqual(before.metadata.labels, after.metadata.labels));

export interface Plugin {
  readonly name: string;
  /** Its filter looks at the node, never at the pods on it. */
  readonly ignoresPods?: boolean;
  /** Its score for a node depends only on the pod's `demand` and on that node's resources. */
  readonly scoresByLoad?: boolean;
  /** It may tell apart the replicas of one template, so no verdict is carried from one to the next. */
  readonly readsWholePod?: boolean;
  /** Undefined when it has nothing to ask of this pod's node. */
  filter?(subject: Subject): Filter | undefined;
  /**
   * Scores the nodes from 0 to 100: by filling in and returning `scores`, or with one number for them all.
   * Undefined when it has no opinion on this pod.
   */
  score?(subject: Subject, slots: Int32Array, scores: Int32Array): Int32Array | number | undefined;
  readonly retryWhen?: RetryHints;
  /** Changes that can help and that upstream does not watch for: the pod waits for the periodic flush. */
  readonly retryLateWhen?: RetryHints;
}
