// A set of like nodes, and the scenario as it would be with more of them, fewer, or other machines.

import { zoneOf } from "../../api/node-state.ts";
import { isActive } from "../../api/pod/state.ts";
import { isMirrorPod } from "../../api/pod/traits.ts";
import { refOf } from "../../api/ref.ts";
import { matchesSelector } from "../../api/selector.ts";
import { parseSelector } from "../../api/selector-text.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import { NODE_COST_ANNOTATION } from "../../api/well-known.ts";
import { isDaemonSetPod, isPod } from "../../api/workload.ts";
import { groupOfNode, type NodeGroup, nodeOfGroup, renamedNode } from "../../provisioning/cloud/node-group.ts";
import { poolNameOf } from "../../provisioning/karpenter/node-pool.ts";
import type { Resolved, Scenario } from "../../scenario/scenario.ts";
import { expandNodes, namesOfNodes } from "../../scenario/shorthands/nodes.ts";
import { Origin } from "../../scenario/text/origin.ts";
import { groupBy } from "../../support/collections.ts";
import { InputError } from "../../support/input-error.ts";
import { deepFreeze, isMap } from "../../support/json.ts";
import { suggestionFor } from "../../support/nearest.ts";
import { slicesForNewNodes, withoutClaimsOf } from "./devices.ts";
import type { NodeShape } from "./result.ts";

export interface Pool {
  /** What new nodes are named after. */
  stem: string;
  /** The last are the first to go. */
  members: Node[];
  /** What new nodes are like, in turn: one for each zone. */
  models: Node[];
  group?: NodeGroup;
}

/** Marks of one machine's state, which a new one would not have. */
const TRANSIENT_TAINT = /^node\.(?:cloudprovider\.)?kubernetes\.io\/|ClusterAutoscaler$/;

const nameOf = ({ metadata }: KubeObject) => metadata.name;
const isNode = (object: KubeObject): object is Node => object.kind === "Node";

/** Daemons and static pods come and go with their node. */
export const belongsToNode = (pod: Pod): boolean => isDaemonSetPod(pod) || isMirrorPod(pod);

function freshCopy({ apiVersion, metadata: { name, labels, annotations }, spec, status }: Node): Node {
  return {
    apiVersion,
    kind: "Node",
    metadata: { name, labels, annotations },
    spec: { taints: spec?.taints?.filter(({ key }) => !TRANSIENT_TAINT.test(key)) },
    status: {
      capacity: status?.capacity,
      allocatable: status?.allocatable,
      conditions: [{ type: "Ready", status: "True" }],
    },
  };
}

/** Zones take turns, so that they stay even as the pool shrinks; in each, the emptiest node goes first. */
function poolOf(stem: string, nodes: readonly Node[], { existing, running }: Scenario): Pool {
  const placed = [
    ...existing.filter(isPod).map(({ spec }) => spec.nodeName),
    ...running.flatMap(({ nodeNames }) => nodeNames),
  ];
  const pods = groupBy(placed, (name) => name);
  const load = (node: Node) => pods.get(nameOf(node))?.length ?? 0;
  const zones = [
    ...groupBy(
      nodes.toSorted((a, b) => load(b) - load(a)),
      zoneOf,
    ).values(),
  ];
  const turns = zones.flatMap((own) => own.map((node, turn) => ({ node, turn }))).sort((a, b) => a.turn - b.turn);
  return { stem, members: turns.map(({ node }) => node), models: zones.map((own) => freshCopy(own[0]!)) };
}

export function poolNamed({ scenario, shorthands }: Resolved, name: string): Pool {
  const nodes = [...scenario.existing, ...scenario.created].filter(isNode);
  const group = scenario.nodeGroups.find((other) => other.name === name);
  if (group) {
    const members = nodes.filter((node) => groupOfNode(scenario.nodeGroups, node) === group);
    const pool = poolOf(name, members, scenario);
    return { ...pool, group, models: pool.models.length > 1 ? pool.models : [nodeOfGroup(group, 1)] };
  }
  const entry = shorthands.nodes.find((other) => other.entry.name === name)?.entry;
  if (entry) {
    const names = new Set(namesOfNodes(entry));
    const models = expandNodes({ value: { ...entry, count: 1 }, origin: new Origin() });
    return { stem: name, members: nodes.filter((node) => names.has(nameOf(node))), models };
  }
  const selector = parseSelector(name);
  const members = selector ? nodes.filter(({ metadata }) => matchesSelector(selector, metadata.labels)) : [];
  const isKarpenters = (pool: string | undefined) => pool !== undefined && scenario.karpenter?.poolNames.includes(pool);
  if (isKarpenters(name) || members.map(poolNameOf).some(isKarpenters)) {
    const mend = "Leave out --nodes-of to see the nodes that it buys and their cost, or ask --replicas-of.";
    throw new InputError({ message: `Karpenter decides how many nodes ${JSON.stringify(name)} has`, mend });
  }
  if (members.length > 0) return poolOf("new", members, scenario);
  const known = [
    ...shorthands.nodes.map((other) => other.entry.name),
    ...scenario.nodeGroups.map((other) => other.name),
  ];
  throw new InputError({
    message: `${JSON.stringify(name)} is no entry of nodes, no node group, and no label that a node has`,
    mend: suggestionFor(name, known) ?? "Select the nodes by a label, as in pool=workers.",
  });
}

function reshaped(node: Node, { allocatable, costPerHour = 0, labels, taints = [] }: NodeShape): Node {
  const size = { ...node.status.allocatable, ...allocatable };
  const kept = node.spec?.taints?.filter(({ key }) => !taints.some((taint) => taint.key === key)) ?? [];
  const annotations = { ...node.metadata.annotations, [NODE_COST_ANNOTATION]: String(costPerHour) };
  return {
    ...node,
    metadata: { ...node.metadata, labels: { ...node.metadata.labels, ...labels }, annotations },
    spec: { ...node.spec, taints: [...kept, ...taints] },
    status: { ...node.status, capacity: size, allocatable: size },
  };
}

export function nodesOfPool(
  scenario: Scenario,
  { stem, members, models }: Pool,
  count: number,
  shape?: NodeShape,
): Node[] {
  const taken = new Set([...scenario.existing, ...scenario.created].filter(isNode).map(nameOf));
  const nodes = members.slice(0, count).map((node) => (shape ? freshCopy(node) : node));
  for (let ordinal = 1; nodes.length < count; ordinal++) {
    const name = `${stem}-${ordinal}`;
    if (!taken.has(name)) nodes.push(renamedNode(models[nodes.length % models.length]!, name));
  }
  return nodes.map((node) => deepFreeze(shape ? reshaped(node, shape) : node));
}

/** The pool becomes these nodes. Pods of a machine that is gone or exchanged must find a place again. */
export function withPool(scenario: Scenario, { members, group }: Pool, nodes: readonly Node[]): Scenario {
  const [kept, replaced] = [new Set(nodes), new Set(members.map(refOf))];
  const vacated = new Set(members.filter((node) => !kept.has(node)).map(nameOf));
  const given = [...scenario.existing, ...scenario.created];
  const moved = given.filter(isPod).filter(({ spec }) => vacated.has(spec.nodeName ?? ""));
  const rest = (objects: readonly KubeObject[]) =>
    objects.flatMap((object): KubeObject[] => {
      if (replaced.has(refOf(object))) return [];
      if (!isPod(object) || !vacated.has(object.spec.nodeName ?? "")) return withoutClaimsOf(moved, object);
      if (belongsToNode(object) || (object.status && !isActive(object))) return [];
      const { nodeName: _, ...spec } = object.spec;
      return [deepFreeze({ ...object, spec, status: { phase: "Pending" } })];
    });
  // The autoscaler would replace a lost node. It keeps the group, at a fixed size, only for the sake of what names it.
  const isNamed = [...scenario.expect, ...scenario.timeline].some(
    ({ args }) => (isMap(args) ? args.group : args) === group?.name,
  );
  const pinned = group && isNamed ? [{ ...group, min: nodes.length, max: nodes.length, size: nodes.length }] : [];
  return {
    ...scenario,
    existing: [...nodes, ...slicesForNewNodes(nodes, members, given), ...rest(scenario.existing)],
    created: rest(scenario.created),
    running: scenario.running.map(({ workload, nodeNames }) => ({
      workload,
      nodeNames: nodeNames.filter((name) => !vacated.has(name)),
    })),
    nodeGroups: scenario.nodeGroups.flatMap((other) => (other === group ? pinned : other)),
  };
}
