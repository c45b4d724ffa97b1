// Which group grows when several could. Each expander of the chain keeps the options that it likes best.

import { parseDocument } from "yaml";
import { amountsOf } from "../../../api/pod/resources.ts";
import { requestsOf } from "../../../api/pod/traits.ts";
import { makeRef } from "../../../api/ref.ts";
import type { ConfigMap } from "../../../api/shapes/cluster.ts";
import { giveNotice } from "../../../engine/notices.ts";
import { sumOf } from "../../../support/collections.ts";
import { isMap } from "../../../support/json.ts";
import { RegexError, regexMatches } from "../../../support/regex.ts";
import type { NodeGroup } from "../../cloud/node-group.ts";
import type { Scan } from "../scan.ts";
import type { ExpanderName } from "../settings.ts";
import type { Template } from "../snapshot.ts";
import type { Estimate } from "./estimator.ts";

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

/** Each group's highest priority; undefined when upstream would reject the text. */
function readPriorities(text: string, groups: readonly NodeGroup[]): Map<NodeGroup, number> | undefined {
  const document = parseDocument(text);
  if (document.errors.length > 0) return undefined;
  const priorities = new Map<NodeGroup, number>();
  try {
    const patternsByPriority: unknown = document.toJS();
    if (!isMap(patternsByPriority)) return undefined;
    for (const [priority, patterns] of Object.entries(patternsByPriority)) {
      if (!/^-?\d+$/.test(priority) || !Array.isArray(patterns)) return undefined;
      for (const group of groups) {
        const matching = patterns.filter((pattern) => regexMatches(String(pattern), group.name));
        if (matching.length === 0) continue;
        priorities.set(group, Math.max(Number(priority), priorities.get(group) ?? Number.NEGATIVE_INFINITY));
      }
    }
  } catch (error) {
    // An alias without its anchor is a ReferenceError.
    if (error instanceof RegexError || error instanceof ReferenceError) return undefined;
    throw error;
  }
  return priorities;
}

const byPriority: Expander = ({ world, flags, groups }) => {
  const object = makeRef("ConfigMap", flags.namespace, "cluster-autoscaler-priority-expander");
  const text = world.store.get<ConfigMap>(object)?.data?.priorities;
  const priorities = typeof text === "string" ? readPriorities(text, groups) : undefined;
  if (priorities) return ({ group }) => -(priorities.get(group) ?? Number.NEGATIVE_INFINITY);
  const message = `The priority expander prefers no group: ${object} must have data.priorities, a map from whole numbers to lists of regular expressions.`;
  giveNotice(world, { kind: "warning", id: "autoscaler/priority-expander", message, object });
  return random;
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
