// What every chart is told.
import { type NodePhase, nameOfRef, type PodPhase, type PodTrack } from "@simsched/core/internal";
import type { NamedPlayback } from "../../page-data.ts";
import type { Axis } from "./axis.ts";

export interface View {
  playback: NamedPlayback;
  /** All that are shown, this one too. Their charts have the same rows. */
  sides: readonly NamedPlayback[];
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
  evicted: "evicted or preempted",
  finished: "finished",
  gone: "gone",
};

const EVICTION_WORDS: Record<NonNullable<PodTrack["eviction"]>["reason"], string> = {
  PreemptionByScheduler: "preempted",
  EvictionByEvictionAPI: "evicted",
  DeletionByTaintManager: "evicted by a taint",
  DeletionByPodGC: "lost with its node",
  TerminationByKubelet: "evicted by the kubelet",
};

/** `preempted, replaced by web-2` */
export const describeEviction = ({ eviction }: PodTrack): string | undefined =>
  eviction &&
  `${EVICTION_WORDS[eviction.reason]}, ${eviction.replacedBy ? `replaced by ${nameOfRef(eviction.replacedBy)}` : "not replaced"}`;

/** A StatefulSet's pod has the same name in each of its lives. */
export const keyOfPod = ({ ref, phases }: PodTrack): string => `${ref}@${phases[0]![0]}`;

/** Every name once. The lists take turns, so that the first few of each come first. */
export function merged(lists: readonly (readonly string[])[]): string[] {
  const longest = Math.max(...lists.map(({ length }) => length));
  return [...new Set(Array.from({ length: longest }, (_, at) => lists.flatMap((list) => list[at] ?? [])).flat())];
}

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
