// Which pods, nodes and workloads a playback keeps when there are too many: those in trouble first.
import { entryOf, groupBy } from "../../support/collections.ts";
import { counted } from "../../support/phrases.ts";
import type { NodeTrack, WorkloadTrack } from "./playback.ts";
import { latest, varies } from "./series.ts";
import type { PodHistory, Tracker } from "./tracker.ts";

const STEADY = 3;

/** Ready before anything was done to the cluster, with no wait for a node, and unchanged from then on. */
export function isSteady({ phases, requests }: PodHistory, firstActionMs: number): boolean {
  const [readyAtMs, last] = phases.at(-1)!;
  const hasWaited = phases.some(([, phase]) => phase === "pending");
  return last === "ready" && readyAtMs < firstActionMs && !hasWaited && requests.length === 1;
}

function podRank(life: PodHistory, firstActionMs: number): number {
  const last = latest(life.phases);
  if (last === "pending" || last === "unready") return 0;
  if (life.phases.some(([, phase]) => phase === "pending")) return 1;
  return isSteady(life, firstActionMs) ? STEADY : 2;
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
function inTurns(lives: readonly PodHistory[], rankOf: (life: PodHistory) => number): PodHistory[] {
  const turns = new Map<string, { taken: number }>();
  return ranked(lives, (life) => {
    const rank = rankOf(life);
    return rank * lives.length + entryOf(turns, `${rank} ${life.workload}`, () => ({ taken: 0 })).taken++;
  });
}

export function select(tracker: Tracker, firstActionMs: number, most: Record<"pods" | "nodes" | "workloads", number>) {
  const rankOf = (life: PodHistory) => podRank(life, firstActionMs);
  const lasting = tracker.lives.filter(({ phases }) => phases[0]![1] !== "gone");
  const byNode = groupBy(lasting, ({ node }) => node);
  const nodeRank = ({ name, phases }: NodeTrack) =>
    varies(phases) ? -1 : (byNode.get(name) ?? []).reduce((best, life) => Math.min(best, rankOf(life)), STEADY);
  const nodes = ranked(tracker.nodes.values(), nodeRank).slice(0, most.nodes);
  const candidates = [undefined, ...nodes].flatMap((node) => byNode.get(node?.name) ?? []);
  const lives = inTurns(candidates, rankOf).slice(0, most.pods);
  const workloads = ranked(tracker.workloads.values(), workloadRank).slice(0, most.workloads);

  const partOf = (kept: readonly unknown[], all: number, noun: string, more = "") =>
    kept.length < all
      ? [`Only ${kept.length} of ${counted(all, noun)} are drawn; those that change go first.${more}`]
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
