// Changes to the Cluster Autoscaler's node groups: a higher maximum, a true template, larger nodes, more zones.

import { allowsNode } from "../../../api/selector.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { blockingTaint, formatTaint } from "../../../api/taints.ts";
import { HOSTNAME_LABEL, INSTANCE_TYPE_LABEL, ZONE_LABEL } from "../../../api/well-known.ts";
import type { Shorthand } from "../../../scenario/scenario.ts";
import type { NodeGroupEntry } from "../../../scenario/shorthands/node-groups.ts";
import { groupBy, sumOf } from "../../../support/collections.ts";
import { compareText, deepEqual, type JsonMap } from "../../../support/json.ts";
import { listed } from "../../../support/phrases.ts";
import { escalating, type ProposedChange } from "../change.ts";
import type { Incident } from "../incident.ts";
import { countsUpTo, describeSize, givenNodes, LARGEST_SIZE, pendingPods, scaled, sizeFor, zoneOf } from "./nodes.ts";

/** An entry, and what its new nodes are. */
type Group = Shorthand<NodeGroupEntry> & { node: Node };

function raisingMax(incident: Incident): ProposedChange[] {
  const waiting = new Set(incident.causes("NodeGroupMax").map(({ workload }) => workload));
  const stranded = incident.causes().filter(({ workload }) => waiting.has(workload));
  if (stranded.length === 0) return [];
  const mostNeeded = Math.max(
    1,
    sumOf(groupBy(stranded, ({ workload }) => workload).values(), (causes) =>
      Math.max(...causes.map((cause) => pendingPods(cause).length)),
    ),
  );
  return incident.resolved.shorthands.nodeGroups.flatMap(({ entry: { name, max }, written }) =>
    escalating(
      countsUpTo(mostNeeded).map((more) => ({
        title: `Raise the maximum of node group ${name} from ${max} to ${max + more}`,
        edits: { nodeGroups: [{ ...written, max: max + more }] },
      })),
    ),
  );
}

function templateChanges({ entry: { name, min, size = min }, written }: Group): ProposedChange[] {
  const { template, ...rest } = written;
  const corrected = {
    title: `Tell the autoscaler the true labels, taints and size of node group ${name}`,
    edits: { nodeGroups: [rest] },
  };
  const keptAlive = {
    title: `Keep one node in node group ${name}, for the autoscaler to copy`,
    edits: { nodeGroups: [{ ...written, min: 1, size: Math.max(1, size) }] },
  };
  return [...(template ? [corrected] : []), ...(min === 0 ? [keptAlive] : [])];
}

/** An empty group whose nodes are like those of `group`, but for their size and zone. */
function groupLike({ entry, written, node }: Group, name: string, size: number, zone = zoneOf(node)): JsonMap {
  const { cpu, memory, pods, ...resources } = scaled(node.status.allocatable, size);
  const dropped = [HOSTNAME_LABEL, ZONE_LABEL, "kubernetes.io/os", ...(size > 1 ? [INSTANCE_TYPE_LABEL] : [])];
  const labels = Object.entries(node.metadata.labels ?? {}).filter(
    ([key, value]) => !dropped.includes(key) || (key === "kubernetes.io/os" && value !== "linux"),
  );
  return {
    name,
    max: Math.max(1, entry.max),
    ...(written.bootTime !== undefined && { bootTime: written.bootTime }),
    ...(entry.costPerHour > 0 && { costPerHour: entry.costPerHour * size }),
    node: {
      cpu,
      memory,
      pods: Number(pods),
      ...(zone !== undefined && { zone }),
      ...(Object.keys(resources).length > 0 && { resources }),
      ...(labels.length > 0 && { labels: Object.fromEntries(labels) }),
      ...(node.spec.taints?.length && { taints: node.spec.taints.map(formatTaint) }),
    },
  };
}

function largerNodes(incident: Incident, group: Group, waiting: readonly Pod[]): ProposedChange[] {
  const { node, entry } = group;
  const pods = waiting.filter(({ spec }) => allowsNode(spec, node) && !blockingTaint(node, spec.tolerations));
  const size = sizeFor(incident, pods, node);
  if (size === 1 || size > LARGEST_SIZE) return [];
  const title = `Add a node group like ${entry.name} with larger nodes: ${describeSize(node, size)}`;
  return [{ title, edits: { nodeGroups: [groupLike(group, `${entry.name}-x${size}`, size)] } }];
}

/** The autoscaler takes all nodes of a group to be alike, so it cannot ask one group for a node in a given zone. */
function groupPerZone(incident: Incident, group: Group, all: readonly Group[]): ProposedChange[] {
  const { entry, node } = group;
  const nodes = givenNodes(incident);
  const isAlike = (other: Group) => deepEqual(other.node.status.allocatable, node.status.allocatable);
  const served = new Set(all.filter(isAlike).map((other) => zoneOf(other.node)));
  const zones = [...new Set(nodes.flatMap((one) => zoneOf(one) ?? []))].filter((zone) => !served.has(zone));
  if (zones.length === 0 || zoneOf(node) === undefined) return [];
  zones.sort(compareText);
  const where = zones.length > 1 ? `each of the zones ${listed(zones)}` : `zone ${zones[0]}`;
  const nodeGroups = zones.map((zone) => groupLike(group, `${entry.name}-${zone.toLowerCase()}`, 1, zone));
  return [{ title: `Add a node group like ${entry.name} in ${where}`, edits: { nodeGroups } }];
}

export function nodeGroupChanges(incident: Incident): ProposedChange[] {
  const { shorthands, scenario } = incident.resolved;
  const groups = shorthands.nodeGroups.flatMap((shorthand) =>
    scenario.nodeGroups
      .filter(({ name, pool }) => (pool?.name ?? name) === shorthand.entry.name)
      .map(({ node }) => ({ ...shorthand, node })),
  );
  const unserved = incident.causesOf("NoNodeGroupFits", "ZoneDown", "StockOut").flatMap(pendingPods);
  return [
    ...raisingMax(incident),
    ...(incident.causesOf("NodeGroupTemplate").length > 0 ? groups.flatMap(templateChanges) : []),
    ...(unserved.length > 0 ? groups : []).flatMap((group) => [
      ...groupPerZone(incident, group, groups),
      ...largerNodes(incident, group, unserved),
    ]),
  ];
}
