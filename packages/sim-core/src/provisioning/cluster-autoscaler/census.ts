// The nodes by group and readiness, which most scans find as the last one left them.

import type { Node } from "../../api/shapes/node.ts";
import type { Index } from "../../engine/component.ts";
import { groupOfNode, type NodeGroup } from "../cloud/node-group.ts";
import type { Scan } from "./scan.ts";
import { countsAsReady } from "./taints-and-annotations.ts";

interface Members {
  nodes: Node[];
  ready: Node[];
  unready: Node[];
}

export interface Census extends Omit<Members, "ready"> {
  usable: Node[];
  usableUnmanaged: Node[];
  membersOf: Map<NodeGroup | undefined, Members>;
}

interface Standing {
  groups: readonly NodeGroup[];
  group: NodeGroup | undefined;
  isReady: boolean;
  isUsable: boolean;
}

const standings = new WeakMap<Node, Standing>();

/** Groups and flags are made together, so the groups stand for both. */
function standingOf({ groups, flags }: Scan, node: Node): Standing {
  const known = standings.get(node);
  if (known?.groups === groups) return known;
  const isReady = countsAsReady(node, flags);
  const standing = { groups, group: groupOfNode(groups, node), isReady, isUsable: isReady && !node.spec.unschedulable };
  standings.set(node, standing);
  return standing;
}

function takeCensus(scan: Scan): Census {
  const nodes = scan.world.store.list<Node>("Node");
  const membersOf = new Map(scan.groups.map((group) => [group, { nodes: [], ready: [], unready: [] }]));
  const census: Census = { nodes, usable: [], usableUnmanaged: [], unready: [], membersOf };
  for (const node of nodes) {
    const { group, isReady, isUsable } = standingOf(scan, node);
    const members = group && census.membersOf.get(group);
    members?.nodes.push(node);
    members?.[isReady ? "ready" : "unready"].push(node);
    if (!isReady) census.unready.push(node);
    if (isUsable) census.usable.push(node);
    if (isUsable && !members) census.usableUnmanaged.push(node);
  }
  return census;
}

const latest: Index<{ census?: Census }> = {
  build: () => ({}),
  watches: {
    Node(_change, kept) {
      kept.census = undefined;
    },
  },
  fork: (kept) => ({ ...kept }),
};

/** Forks share it, so it is not to be changed. */
export function censusOf(scan: Scan): Census {
  const kept = scan.world.index(latest);
  kept.census ??= takeCensus(scan);
  return kept.census;
}
