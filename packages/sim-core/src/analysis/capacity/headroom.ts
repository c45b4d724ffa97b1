// What is not yet requested, node by node and pool by pool.

import { isNodeReady } from "../../api/node-state.ts";
import { type Amounts, amountsOf, podRequests } from "../../api/pod/resources.ts";
import { holdsNode } from "../../api/pod/state.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { formatTaint } from "../../api/taints.ts";
import { NODE_GROUP_ANNOTATION, PROVIDER_POOL_LABELS } from "../../api/well-known.ts";
import type { World } from "../../engine/world.ts";
import { offeredGroupsOf } from "../../provisioning/provisioners.ts";
import type { Resolved } from "../../scenario/scenario.ts";
import { namesOfNodes } from "../../scenario/shorthands/nodes.ts";
import { groupBy } from "../../support/collections.ts";
import { compareText, own, setOwn } from "../../support/json.ts";
import { devicesOn } from "./devices.ts";
import type { NodeRoom, PoolRoom } from "./result.ts";

/** How providers name a node's pool, and failing those, what else sets nodes apart. */
const POOL_LABELS = [
  ...PROVIDER_POOL_LABELS,
  "karpenter.sh/nodepool",
  "pool",
  "node-role.kubernetes.io/control-plane",
  "node.kubernetes.io/instance-type",
];
const NO_POOL = "(other)";

function total(parts: readonly Amounts[]): Amounts {
  const sum: Amounts = {};
  for (const [resource, amount] of parts.flatMap((part) => Object.entries(part)))
    setOwn(sum, resource, (own(sum, resource) ?? 0) + amount);
  return sum;
}

export const requestedBy = (pods: readonly Pod[]): Amounts =>
  total([{ pods: pods.length }, ...pods.map(({ spec }) => podRequests(spec))]);

export function poolSelectorOf({ metadata: { labels } }: Node): string | undefined {
  const label = POOL_LABELS.find((key) => labels?.[key] !== undefined);
  return label && (labels![label] ? `${label}=${labels![label]}` : label);
}

/** Named as `--nodes-of` takes it. */
function poolNameOf(node: Node, entries: ReadonlyMap<string, string>): string {
  const { name, annotations } = node.metadata;
  return annotations?.[NODE_GROUP_ANNOTATION] ?? entries.get(name) ?? poolSelectorOf(node) ?? NO_POOL;
}

function roomOn(world: World, node: Node, pool: string): NodeRoom {
  const { store } = world;
  const devices = devicesOn(world, node);
  const { name } = node.metadata;
  const sizes = Object.entries(amountsOf(node.status.allocatable)).filter(([, size]) => size > 0);
  const requested = requestedBy(store.podsOn(name).filter(holdsNode));
  return {
    name,
    pool,
    schedulable: !node.spec.unschedulable && isNodeReady(node),
    taints: (node.spec.taints ?? []).filter(({ effect }) => effect !== "PreferNoSchedule").map(formatTaint),
    allocatable: { ...Object.fromEntries(sizes), ...devices.allocatable },
    free: {
      ...Object.fromEntries(
        sizes.map(([resource, size]) => [resource, Math.max(0, size - (own(requested, resource) ?? 0))]),
      ),
      ...devices.free,
    },
  };
}

function largestPods(nodes: readonly NodeRoom[]): PoolRoom["largestPods"] {
  const rooms = nodes
    .filter(({ free }) => (free.pods ?? 0) > 0)
    .map(({ name, free: { cpu = 0, memory = 0 } }) => ({ node: name, cpu, memory }));
  const byMemory = rooms.toSorted((a, b) => b.memory - a.memory || b.cpu - a.cpu).slice(0, 1);
  const byCpu = rooms.toSorted((a, b) => b.cpu - a.cpu || b.memory - a.memory).slice(0, 1);
  return [...new Set([...byMemory, ...byCpu])];
}

export function headroomOf(world: World, { scenario, shorthands }: Resolved): { pools: PoolRoom[]; nodes: NodeRoom[] } {
  const entries = new Map(
    shorthands.nodes.flatMap(({ entry }) => namesOfNodes(entry).map((name) => [name, entry.name])),
  );
  const nodes = world.store
    .list<Node>("Node")
    .map((node) => roomOn(world, node, poolNameOf(node, entries)))
    .sort((a, b) => compareText(a.pool, b.pool) || a.name.length - b.name.length || compareText(a.name, b.name));
  const members = groupBy(nodes, ({ pool }) => pool);
  const names = new Set([...members.keys(), ...offeredGroupsOf(scenario).map(({ name }) => name)]);
  const pools = [...names].map((name): PoolRoom => {
    const all = members.get(name) ?? [];
    const open = all.filter(({ schedulable }) => schedulable);
    return {
      name,
      nodes: all.length,
      maxNodes: scenario.nodeGroups.find((group) => group.name === name)?.max,
      allocatable: total(all.map(({ allocatable }) => allocatable)),
      free: total(open.map(({ free }) => free)),
      largestPods: largestPods(open),
    };
  });
  return { pools, nodes };
}
