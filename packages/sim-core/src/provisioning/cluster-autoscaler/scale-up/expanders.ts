// Which group grows when several could. Each expander of the chain keeps the options that it likes best.

import { amountsOf } from "../../../api/pod/resources.ts";
import { requestsOf } from "../../../api/pod/traits.ts";
import { giveNotice } from "../../../engine/notices.ts";
import { sumOf } from "../../../support/collections.ts";
import type { NodeGroup } from "../../cloud/node-group.ts";
import type { Scan } from "../scan.ts";
import type { ExpanderName } from "../settings.ts";
import type { Template } from "../snapshot.ts";
import type { Estimate } from "./estimator.ts";
import { prioritiesIn } from "./priorities.ts";

export interface ExpanderOption extends Estimate {
  group: NodeGroup;
  template: Template;
}

/** Gives a way to rank options, lowest first. */
type Expander = (scan: Scan) => (option: ExpanderOption) => number;

const random = () => 0;

function waste({ template: { node }, nodeCount, pods }: ExpanderOption): number {
  const capacity = amountsOf(node.status.capacity ?? node.status.allocatable);
  return sumOf(["cpu", "memory"], (resource) => {
    const bought = (capacity[resource] ?? 0) * nodeCount;
    return bought && (bought - sumOf(pods, ({ spec }) => requestsOf(spec)[resource] ?? 0)) / bought;
  });
}

const byPriority: Expander = (scan) => {
  const priorityOf = prioritiesIn(scan.world, scan.flags);
  return ({ group }) => -priorityOf(group);
};

const notSimulated =
  (name: ExpanderName): Expander =>
  ({ world }) => {
    const message = `The ${name} expander is not simulated, and had several node groups to choose from.`;
    giveNotice(world, { kind: "unmodelled", id: `autoscaler/${name}-expander`, message, impact: { effect: "nodes" } });
    return random;
  };

const EXPANDERS: Record<ExpanderName, Expander> = {
  "least-waste": () => waste,
  "least-nodes": () => (option) => option.nodeCount,
  "most-pods": () => (option) => -option.pods.length,
  priority: byPriority,
  random: () => random,
  price: notSimulated("price"),
  grpc: notSimulated("grpc"),
};

export function bestOption<Chosen extends ExpanderOption>(scan: Scan, options: readonly Chosen[]): Chosen {
  let best = options;
  for (const name of scan.flags.expander) {
    if (best.length === 1) break;
    const ranks = best.map(EXPANDERS[name](scan));
    const lowest = Math.min(...ranks);
    best = best.filter((_option, position) => ranks[position] === lowest);
  }
  return scan.choose("expander", "scale-up", best, ({ group }) => group.name);
}
