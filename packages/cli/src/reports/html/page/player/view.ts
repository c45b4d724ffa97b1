// What every chart is told.
import type { NodePhase, Playback, PodPhase, PodTrack } from "@simsched/core/internal";
import type { Axis } from "./axis.ts";

export interface View {
  playback: Playback;
  axis: Axis;
  atMs: number;
  /** Lower case; part of the name of a pod, a workload or a node. */
  filter: string;
  /** Whether to draw the pods that the timeline leaves alone. */
  showsSteady: boolean;
  selected: PodTrack | undefined;
  select(pod: PodTrack): void;
  seek(atMs: number): void;
}

export const POD_WORDS: Record<PodPhase, string> = {
  pending: "Pending, no node",
  unready: "not Ready",
  ready: "Ready",
  terminating: "terminating",
  finished: "finished",
  gone: "gone",
};

export const NODE_WORDS: Record<NodePhase, string> = {
  ready: "Ready",
  cordoned: "cordoned",
  notReady: "not Ready",
  gone: "not in the cluster",
};

export const matches = (filter: string, ...names: (string | undefined)[]): boolean =>
  names.some((name) => name?.toLowerCase().includes(filter));

export const podMatches = (filter: string, { ref, workload, node }: PodTrack): boolean =>
  matches(filter, ref, workload, node);

export const byName = new Intl.Collator("en", { numeric: true }).compare;
