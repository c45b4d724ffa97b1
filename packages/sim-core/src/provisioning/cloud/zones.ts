// A group whose nodes start out in several zones spans those zones, and its provider keeps it even between them.

import { withMetadata } from "../../api/edits.ts";
import { zoneOf } from "../../api/node-state.ts";
import type { Labels } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { ZONE_LABEL } from "../../api/well-known.ts";
import { failedZones } from "../../controllers/nodes/liveness.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { countOf, groupBy } from "../../support/collections.ts";
import { compareText } from "../../support/json.ts";
import { groupOfNode, type NodeGroup } from "./node-group.ts";

/** Storage drivers have zone labels of their own. */
const NAMES_A_ZONE = /\/zone(?:-id)?$/;

/** Per group, the labels that go with each of its zones. */
const spannedZones = new Table<Labels[]>("cloud-zones", { fingerprint: false });

const zoneLabelsOf = ({ metadata: { labels = {} } }: Node): Labels =>
  Object.fromEntries(Object.entries(labels).filter(([key]) => NAMES_A_ZONE.test(key)));

/** A real new node of the group; if the group spans zones, in the zone of `like`. */
export function realNodeLike(world: World, group: NodeGroup, like: Node): Node {
  const { node } = group;
  if (!spannedZones.get(world, group.name)) return node;
  return withMetadata(node, { labels: { ...node.metadata.labels, ...zoneLabelsOf(like) } });
}

const membersOf = (world: World, group: NodeGroup) =>
  world.store.list<Node>("Node").filter((node) => groupOfNode([group], node));

/** The labels that go with each zone that the nodes are in. */
export const zonesAmong = (nodes: readonly Node[]): Labels[] =>
  [...groupBy(nodes.filter(zoneOf), zoneOf).values()]
    .map(([node]) => zoneLabelsOf(node!))
    .sort((a, b) => compareText(a[ZONE_LABEL]!, b[ZONE_LABEL]!));

export function learnZones(world: World, group: NodeGroup): void {
  const zones = zonesAmong(membersOf(world, group));
  if (zones.length > 1) spannedZones.set(world, group.name, zones);
}

const isDown = (world: World, labels: Labels | undefined): boolean =>
  labels?.[ZONE_LABEL] !== undefined && failedZones.get(world, labels[ZONE_LABEL]) === true;

/** Every zone that the group could start a node in has failed. */
export const isCutOff = (world: World, group: NodeGroup): boolean =>
  (spannedZones.get(world, group.name) ?? [group.node.metadata.labels]).every((labels) => isDown(world, labels));

/** The zone labels of the group's next node; none for a group that has one zone. */
export function nextZone(world: World, group: NodeGroup): Labels | undefined {
  const zones = spannedZones.get(world, group.name)?.filter((labels) => !isDown(world, labels));
  if (!zones) return undefined;
  const members = membersOf(world, group);
  const counts = zones.map((labels) => countOf(members, (node) => zoneOf(node) === labels[ZONE_LABEL]));
  const emptiest = zones.filter((_labels, at) => counts[at] === Math.min(...counts));
  return world.choose("tie", `zone in ${group.name}`, emptiest, (labels) => labels[ZONE_LABEL]!);
}
