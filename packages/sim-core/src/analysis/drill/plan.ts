// Which disruptions a drill tries.

import { isNodeReady, zoneOf } from "../../api/node-state.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Workload } from "../../api/shapes/workloads.ts";
import type { StoreReader } from "../../engine/state/store.ts";
import type { World } from "../../engine/world.ts";
import { provisionersIn } from "../../provisioning/cloud/cloud.ts";
import { groupBy } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { foldedNames } from "../../support/phrases.ts";
import { growthPatch } from "./growth.ts";
import { karpenterMoves } from "./karpenter-moves.ts";
import type { PlannedDisruption } from "./planned-disruption.ts";
import { restartsIn } from "./restarts.ts";
import type { Disruption } from "./result.ts";

export interface PlanOptions {
  /** Also upgrade all nodes, one at a time. */
  upgrade?: boolean;
  /** Also try each disruption while a node is drained or lost. */
  pairs?: boolean;
  /** Also raise CPU and memory by this much: of each workload alone, and of all at once. */
  growPercent?: number;
  /** Restart these along with the apply, so that all trials start from their new pods. */
  restartFirst?: readonly Ref[];
}

/** Positions among the plan's moves: one, or a pair in order. */
export type Trial = readonly [number] | readonly [number, number];

export interface Plan {
  moves: PlannedDisruption[];
  trials: Trial[];
  skipped: string[];
}

const byRef = (a: KubeObject, b: KubeObject) => compareText(refOf(a), refOf(b));
const isUp = (node: Node) => isNodeReady(node);

export const disruptionOfPlace = (verb: string, place: Ref, nodes: readonly Node[]): PlannedDisruption => ({
  name: `${verb} ${place}`,
  kind: `${verb} ${place.startsWith("Zone/") ? "zone" : "node"}`,
  actions: [{ [verb]: place }],
  rollouts: [],
  nodes: nodes.map(refOf),
});

export const liveNodes = (store: StoreReader): Node[] => store.list<Node>("Node").filter(isUp).sort(byRef);

/** By `Zone/name`. Nodes without a zone are in none. */
export function zonesOf(nodes: readonly Node[]): [Ref, Node[]][] {
  return [...groupBy(nodes.filter(zoneOf), (node) => `Zone/${zoneOf(node)}`)].sort(([a], [b]) => compareText(a, b));
}

export function restartOf(ref: Ref): PlannedDisruption {
  return { name: `restart ${ref}`, kind: "restart", actions: [{ restart: ref }], rollouts: [ref], nodes: [] };
}

function growthsOf(workloads: readonly Workload[], percent: number): PlannedDisruption[] {
  const each = workloads.flatMap((workload): PlannedDisruption[] => {
    const [target, strategic] = [refOf(workload), growthPatch(workload, percent)];
    const disruption = { name: `grow ${target} by ${percent}%`, kind: "grow", rollouts: [target], nodes: [] };
    return strategic ? [{ ...disruption, actions: [{ patch: { target, strategic } }] }] : [];
  });
  const all: PlannedDisruption = {
    name: `grow all workloads by ${percent}%`,
    kind: "grow all",
    actions: each.flatMap(({ actions }) => actions),
    rollouts: each.flatMap(({ rollouts }) => rollouts),
    nodes: [],
  };
  return each.length > 1 ? [...each, all] : each;
}

export function applyDisruption(
  objects: readonly KubeObject[],
  restarts: readonly Ref[] = [],
): PlannedDisruption | undefined {
  const actions = [...(objects.length > 0 ? [{ apply: objects }] : []), ...restarts.map((restart) => ({ restart }))];
  const rollouts = [...objects.map(refOf), ...restarts];
  return actions.length > 0 ? { name: "apply the manifests", kind: "apply", actions, rollouts, nodes: [] } : undefined;
}

/** The part of the move that concerns the workload, as a report gives it. */
export const disruptionOf = ({ kind, actions, rollouts }: PlannedDisruption, workload: Ref): Disruption =>
  kind === "apply" ? { apply: rollouts } : (actions[rollouts.indexOf(workload)] ?? actions[0]!);

const UPGRADE: PlannedDisruption = {
  name: "upgrade all nodes",
  kind: "upgrade",
  actions: [{ upgrade: {} }],
  rollouts: [],
  nodes: [],
};

/** A node goes first. Two nodes that go in the same way are tried in one order only. */
function pairsOf(moves: readonly PlannedDisruption[]): Trial[] {
  return moves.flatMap((first, from) =>
    first.kind.endsWith(" node")
      ? moves.flatMap((second, to): Trial[] =>
          second.nodes.includes(first.nodes[0]!) || (second.kind === first.kind && to < from) ? [] : [[from, to]],
        )
      : [],
  );
}

export function planOf(world: World, { upgrade, pairs, growPercent }: PlanOptions, apply?: PlannedDisruption): Plan {
  const { store } = world;
  const nodes = liveNodes(store);
  // Every restart would stall, for the one reason that the report gives anyway.
  if (nodes.length === 0 && !apply && provisionersIn(world).length === 0) return { moves: [], trials: [], skipped: [] };
  const { workloads, targets, skipped } = restartsIn(world);
  const zones = zonesOf(nodes);
  const onlyZone = zones.find(([, members]) => members.length === nodes.length)?.[0];
  const basic = [
    ...targets.map(restartOf),
    ...["drain", "fail"].flatMap((verb) => nodes.map((node) => disruptionOfPlace(verb, refOf(node), [node]))),
    ...(onlyZone ? [] : zones.map(([zone, members]) => disruptionOfPlace("fail", zone, members))),
  ];
  const moves = [
    ...basic,
    ...karpenterMoves(store, nodes),
    ...(upgrade && nodes.length > 0 ? [UPGRADE] : []),
    ...(growPercent === undefined ? [] : growthsOf(workloads, growPercent)),
    ...(apply ? [apply] : []),
  ];

  const down = store.list<Node>("Node").flatMap((node) => (isUp(node) ? [] : node.metadata.name));
  return {
    moves,
    trials: [...moves.map((_, position): Trial => [position]), ...(pairs ? pairsOf(basic) : [])],
    skipped: [
      ...skipped,
      ...(down.length > 0 ? [`draining or losing ${foldedNames(down)}: down already`] : []),
      ...(onlyZone ? [`losing ${onlyZone}: it is the whole cluster`] : []),
    ],
  };
}

export const kindOfTrial = ({ moves }: Plan, trial: Trial): string =>
  trial.map((position) => moves[position]!.kind).join(", then ");

export const nameOfTrial = ({ moves }: Plan, trial: Trial): string =>
  trial.map((position) => moves[position]!.name).join(", then ");
