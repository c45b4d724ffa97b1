// One run as a report draws it: plain data of bounded size, with no env values or annotations.

import type { Amounts } from "../../api/pod/resources.ts";
import type { DisruptionReason } from "../../api/pod/state.ts";
import type { Ref } from "../../api/ref.ts";
import type { TimelineLine } from "../../simulation/result/timeline-lines.ts";
import type { SourceLocation } from "../../support/input-error.ts";
import type { Series } from "./series.ts";

/** `evicted` is terminating because it was preempted or evicted. */
export type PodPhase = "pending" | "unready" | "ready" | "terminating" | "evicted" | "finished" | "gone";
export type NodePhase = "ready" | "cordoned" | "notReady" | "gone";

export interface PodEvent {
  atMs: number;
  reason: string;
  message: string;
  isWarning: boolean;
}

export interface PolicyChange {
  rule: string;
  location?: SourceLocation;
  /** Only a field that bears on placement has its value, which is the one that the pod was created with. */
  fields: { path: string; value?: string }[];
}

export interface AttemptSummary {
  atMs: number;
  summary: string;
  node: string | null;
  /** Nodes and the rules that they fail, near misses first. */
  rejections: string[][];
  /** Weighted, by plugin, for the best few nodes. */
  scores: [node: string, byPlugin: Record<string, number>][];
  preemption: { node: string; victims: string[] } | null;
}

/** One life of a pod. A StatefulSet's pod that is made again has another. */
export interface PodTrack {
  ref: Ref;
  workload: Ref;
  node?: string;
  priority: number;
  /** It is Ready before the timeline's first action, and nothing happens to it from then on. */
  isSteady: boolean;
  phases: Series<PodPhase>;
  eviction?: { atMs: number; reason: DisruptionReason; replacedBy?: Ref };
  /** The evicted pod whose place it takes. */
  replaces?: Ref;
  requests: Series<Amounts>;
  events: PodEvent[];
  /** How many events between the first few and the last few are left out. */
  untoldEvents: number;
  policies: PolicyChange[];
  /** Its first and last failure, and its success. Absent if the scheduler tried it, but there was no room to say how. */
  attempts?: AttemptSummary[];
  /** For a pod that is left Pending: why no new node comes for it. */
  autoscaler?: { summary: string; reasons: string[][] };
}

export interface NodeTrack {
  name: string;
  zone?: string;
  allocatable: Amounts;
  phases: Series<NodePhase>;
  /** By all its pods, whether or not they have a track. `pods` counts them. */
  requested: Series<Amounts>;
}

export interface WorkloadTrack {
  ref: Ref;
  replicas: Series<{ ready: number; desired: number }>;
}

export interface Playback {
  seed: number;
  /** Every instant at which something here changes, from `INPUT_MS` to the end. */
  momentsMs: number[];
  actions: { atMs: number; text: string }[];
  story: TimelineLine[];
  /** Each of these three has those in trouble first, and those that never change last. */
  nodes: NodeTrack[];
  workloads: WorkloadTrack[];
  pods: PodTrack[];
  /** What is left out, in sentences. */
  omissions: string[];
}
