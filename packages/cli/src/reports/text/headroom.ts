// The room that is left, by pool and by node.
import {
  type CapacityResult,
  describeAmount,
  foldedNames,
  groupBy,
  type NodeRoom,
  own,
  type PoolRoom,
  type Room,
} from "@simsched/core/internal";
import { table } from "./layout.ts";
import { bold, dim } from "./style.ts";

const ALWAYS_SHOWN = ["cpu", "memory", "pods"];
const MOST_ROWS = 20;

const freeCell = ({ free, allocatable }: Room, resource: string) => {
  const size = own(allocatable, resource);
  return size ? `${describeAmount(resource, own(free, resource) ?? 0)} of ${describeAmount(resource, size)}` : "-";
};

const largestCell = ({ largestPods }: PoolRoom) =>
  largestPods
    .map(({ node, cpu, memory }) => `${describeAmount("cpu", cpu)} cpu, ${describeAmount("memory", memory)} on ${node}`)
    .join("; or ") || "none";

const remarkOn = ({ schedulable, taints }: NodeRoom) => (schedulable ? taints.join(", ") : "takes no pods");

export function headroomSections(
  scenario: string,
  { pools, nodes }: NonNullable<CapacityResult["headroom"]>,
  verbose: boolean,
): string[][] {
  const devices = pools.flatMap(({ allocatable }) => Object.keys(allocatable)).filter((name) => name.includes("/"));
  const resources = [...new Set([...ALWAYS_SHOWN, ...devices])];
  const heads = resources.map((resource) => `FREE ${resource.toUpperCase()}`);
  const cellsOf = (room: Room) => resources.map((resource) => freeCell(room, resource));
  const poolRows = pools.map((pool) => [
    pool.name,
    pool.maxNodes === undefined ? String(pool.nodes) : `${pool.nodes} of ${pool.maxNodes}`,
    ...cellsOf(pool),
    largestCell(pool),
  ]);
  const alike = groupBy(nodes, (node) => [node.pool, ...cellsOf(node), remarkOn(node)].join("\n"));
  const nodeRows = [...alike.values()].map((same) => [
    foldedNames(
      same.map(({ name }) => name),
      verbose ? Number.POSITIVE_INFINITY : undefined,
    ),
    ...cellsOf(same[0]!),
    remarkOn(same[0]!),
  ]);
  const shown = verbose ? nodeRows : nodeRows.slice(0, MOST_ROWS);
  const more =
    nodeRows.length > shown.length ? [dim(`and ${nodeRows.length - shown.length} more; --verbose lists all`)] : [];
  return [
    [`${bold(scenario)}: what is not yet requested`],
    table(["POOL", "NODES", ...heads, "LARGEST POD THAT FITS"], poolRows),
    [...table(["NODE", ...heads, "TAINTS"], shown), ...more],
  ];
}
