// Which pods, nodes and workloads a playback keeps when there are too many: those in trouble first.
import { entryOf } from "../../objects/collections.ts";
import { counted } from "../../objects/phrases.ts";
import type { NodeTrack, WorkloadTrack } from "./playback.ts";
import { latest, varies } from "./series.ts";
import type { Life, Tracker } from "./tracker.ts";

const STEADY = 4;

function podRank({ phases, requests, deletion }: Life): number {
  const last = latest(phases);
  if (last === "pending" || last === "unready") return 0;
  if (phases.some(([, phase]) => phase === "pending")) return 1;
  if (deletion) return 2;
  return varies(phases) || varies(requests) ? 3 : STEADY;
}

function workloadRank({ replicas }: WorkloadTrack): number {
  const { ready, desired } = latest(replicas)!;
  if (ready < desired) return 0;
  if (replicas.some(([, now], at) => now.ready < (replicas[at - 1]?.[1].ready ?? 0))) return 1;
  return varies(replicas) ? 2 : STEADY;
}

function ranked<Item>(items: Iterable<Item>, rankOf: (item: Item) => number): Item[] {
  return Array.from(items, (item) => ({ item, rank: rankOf(item) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}

/** Within a rank, workloads take turns, so that a large one does not crowd out the rest. */
function rankedLives(lives: readonly Life[]): Life[] {
  const turns = new Map<string, { taken: number }>();
  return ranked(lives, (life) => {
    const rank = podRank(life);
    return rank * lives.length + entryOf(turns, `${rank} ${life.workload}`, () => ({ taken: 0 })).taken++;
  });
}

export function select(tracker: Tracker, most: { pods: number; nodes: number; workloads: number }) {
  const lasting = rankedLives(tracker.lives.filter(({ phases }) => phases[0]![1] !== "gone"));
  const bestOnNode = new Map(lasting.toReversed().map((life) => [life.node, podRank(life)]));
  const nodeRank = ({ name, phases }: NodeTrack) => (varies(phases) ? -1 : (bestOnNode.get(name) ?? STEADY));
  const nodes = ranked(tracker.nodes.values(), nodeRank).slice(0, most.nodes);
  const names = new Set(nodes.map(({ name }) => name));
  const lives = lasting.filter(({ node }) => node === undefined || names.has(node)).slice(0, most.pods);
  const workloads = ranked(tracker.workloads.values(), workloadRank).slice(0, most.workloads);

  const partOf = (kept: readonly unknown[], all: number, noun: string, more = "") =>
    kept.length < all
      ? [`Only ${kept.length} of ${counted(all, noun)} are drawn, those that change first.${more}`]
      : [];
  const fleeting = tracker.lives.length - lasting.length;
  return {
    nodes,
    lives,
    workloads: workloads.map(({ ref, replicas }) => ({ ref, replicas })),
    omissions: [
      ...partOf(nodes, tracker.nodes.size, "node"),
      ...partOf(lives, lasting.length, "pod", " Requests and replica counts include the rest."),
      ...partOf(workloads, tracker.workloads.size, "workload"),
      ...(fleeting > 0 ? [`Not drawn: ${counted(fleeting, "pod")} created and removed within one instant.`] : []),
    ],
  };
}
