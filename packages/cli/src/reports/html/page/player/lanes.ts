// Lays pods out over time: a row for each node and one for those with none, in lanes so that no two overlap.
import {
  countOf,
  groupBy,
  type NodeTrack,
  type Playback,
  type PodPhase,
  type PodTrack,
  varies,
} from "@simsched/core/internal";
import type { Axis, Span } from "./axis.ts";
import { matches, podMatches } from "./view.ts";

export interface Bar {
  pod: PodTrack;
  left: number;
  width: number;
  spans: Span<PodPhase>[];
}

export interface LaneRow {
  /** Absent for the pods that have none. */
  node?: NodeTrack;
  lanes: Bar[][];
  steadyHidden: number;
  /** It is worth drawing even if no other side has something there. */
  isOfNote: boolean;
}

const WAITING: PodPhase[] = ["pending"];
const ON_NODE: PodPhase[] = ["unready", "ready", "terminating", "evicted"];
const ROUNDING_PERCENT = 1e-6;

function lanesOf(pods: readonly PodTrack[], phases: PodPhase[], axis: Axis): Bar[][] {
  const bars = pods.flatMap((pod): Bar[] => {
    const spans = axis.spansOf(pod.phases).filter(({ value }) => phases.includes(value));
    const [first, last] = [spans[0], spans.at(-1)];
    return first && last ? [{ pod, spans, left: first.left, width: last.left + last.width - first.left }] : [];
  });
  const lanes: Bar[][] = [];
  for (const bar of bars.sort((a, b) => Number(a.pod.isSteady) - Number(b.pod.isSteady) || a.left - b.left)) {
    const free = lanes.find((lane) => lane.at(-1)!.left + lane.at(-1)!.width <= bar.left + ROUNDING_PERCENT);
    if (free) free.push(bar);
    else lanes.push([bar]);
  }
  return lanes;
}

export const NO_NODE = "";

/** By node name, in the playback's order, which has the nodes of note first. */
export function laneRows(
  { pods, nodes }: Playback,
  axis: Axis,
  filter: string,
  showsSteady: boolean,
): Map<string, LaneRow> {
  const matching = pods.filter((pod) => podMatches(filter, pod));
  const isHidden = (pod: PodTrack) => !showsSteady && !filter && pod.isSteady;
  const byNode = groupBy(matching, ({ node }) => node);
  const rows = nodes.map((node): [string, LaneRow] => {
    const own = byNode.get(node.name) ?? [];
    const lanes = lanesOf(
      own.filter((pod) => !isHidden(pod)),
      ON_NODE,
      axis,
    );
    const isOfNote = lanes.length > 0 || (filter ? matches(filter, node.name) : showsSteady || varies(node.phases));
    return [node.name, { node, lanes, steadyHidden: countOf(own, isHidden), isOfNote }];
  });
  const waiting = lanesOf(matching, WAITING, axis);
  return new Map([[NO_NODE, { lanes: waiting, steadyHidden: 0, isOfNote: waiting.length > 0 }], ...rows]);
}
