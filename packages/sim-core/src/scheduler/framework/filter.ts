// What a plugin's PreFilter gives: one pod's filter, which answers for each node with numbers alone.
import type { FieldPath } from "../../support/input-error.ts";
import type { PodInfo } from "../cache/scheduler-cache.ts";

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
  /** The key of the taint that is not tolerated. */
  taint?: string;
  /** The pod's affinity names other nodes, as that of a DaemonSet's pod does. */
  namesOtherNodes?: boolean;
  /** The node would be short of it even if it were empty. */
  exceedsNode?: boolean;
  /** In millicores for `cpu`, and whole units for the rest. */
  shortage?: { resource: string; need: number; free: number; shortfall: number };
}

export const obstacle = ({ plugin, reasons }: Rejection, detail: string, field?: FieldPath): Obstacle => ({
  plugin,
  reason: reasons[0]!,
  detail,
  field,
});

/** Something that an answer rests on and that is not simulated. It becomes a notice about the pod. */
export interface Doubt {
  id: string;
  message: string;
  effect: "delay" | "change";
}

export interface Filter {
  check(slot: number): Rejection | undefined;
  /**
   * `check` for a run of nodes, in a loop that the compiler can make tight: moves those of `slots[from..to)` that
   * pass to the front of that range, and returns where they end.
   */
  filterBatch?(slots: Int32Array, from: number, to: number): number;
  /** Every rule of this plugin that the node fails. Asked only where `check` rejects. */
  explain(slot: number): Obstacle[];
  /** For a filter that counts pods across nodes: suppose that one more (1) or one less (-1) were on that node. */
  update?(other: PodInfo, slot: number, sign: 1 | -1): void;
  /** No other node need be looked at. */
  readonly onlyNodes?: ReadonlySet<string>;
  /** Set when the pod can go nowhere, whatever the node. */
  readonly preFilterRejection?: Rejection;
  /** As the plugin's `readsWholePod`, for this pod alone. */
  readonly readsWholePod?: boolean;
  /** A node's answer can change while the node and its pods do not. */
  readonly readsBeyondNode?: boolean;
  /** For a filter with `update`: all that it knows of other nodes. Without it, no node's answer is remembered. */
  basis?(): string;
  /** By id, those of the nodes checked so far. */
  readonly doubts?: ReadonlyMap<string, Doubt>;
}

/** Filters a batch by any test. */
export function keepWhere(slots: Int32Array, from: number, to: number, passes: (slot: number) => boolean): number {
  let end = from;
  for (let at = from; at < to; at++) if (passes(slots[at]!)) slots[end++] = slots[at]!;
  return end;
}

/** Filters a batch by a column in which 0 is a pass. */
export function keepPassingNodes(values: Int32Array, slots: Int32Array, from: number, to: number): number {
  let end = from;
  for (let at = from; at < to; at++) if (values[slots[at]!] === 0) slots[end++] = slots[at]!;
  return end;
}

export const rejectingInPreFilter = (preFilterRejection: Rejection, detail: string, field: FieldPath): Filter => ({
  preFilterRejection,
  check: () => preFilterRejection,
  explain: () => [obstacle(preFilterRejection, detail, field)],
});
