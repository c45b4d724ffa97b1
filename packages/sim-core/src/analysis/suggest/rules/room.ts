// Changes that make room for pods: priority, another node, a larger node group.

import { groupBy, sumOf } from "../../../objects/collections.ts";
import { canonicalJson, type JsonMap } from "../../../objects/json.ts";
import { counted } from "../../../objects/phrases.ts";
import { requestsOf } from "../../../objects/pod-traits.ts";
import { amountOf, quantityOf } from "../../../objects/quantity.ts";
import { nodeRef, refOf } from "../../../objects/ref.ts";
import { allowsNode } from "../../../objects/selector.ts";
import type { ResourceList } from "../../../objects/shapes/meta.ts";
import type { Node } from "../../../objects/shapes/node.ts";
import type { Pod } from "../../../objects/shapes/pod.ts";
import type { Workload } from "../../../objects/shapes/workloads.ts";
import { blockingTaint } from "../../../objects/taints.ts";
import {
  HIGHEST_USER_PRIORITY,
  HOSTNAME_LABEL,
  NODE_COST_ANNOTATION,
  NODE_GROUP_ANNOTATION,
  ZONE_LABEL,
} from "../../../objects/well-known.ts";
import { templatePathOf } from "../../../objects/workload.ts";
import { likenessOf } from "../../../scenario/shorthands/node-groups.ts";
import { type Change, type Edits, escalating } from "../change.ts";
import { type Cause, distinct, type Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";

const PRIORITY_STEP = 1000;
const MOST_RAISED_SINGLY = 4;
const MOST_NODE_SHAPES = 12;
const LARGEST_SIZE = 8;
const SCALED = ["cpu", "memory"];

const pendingPods = ({ world, pods = [] }: Cause): Pod[] => pods.flatMap((ref) => world.store.get<Pod>(ref) ?? []);

/** 1, 2, 3, 4, 6, 9 and so on, and last the most. */
function countsUpTo(most: number): number[] {
  const counts: number[] = [];
  for (let count = 1; count < most; count = Math.max(count + 1, Math.floor(count * 1.5))) counts.push(count);
  return [...counts, Math.max(1, most)];
}

function withPriority(workloads: readonly Workload[], value: number): Edits {
  const name = `priority-${value}`;
  const setClass = (workload: Workload) => ({
    target: refOf(workload),
    merge: [...templatePathOf(workload.kind), "spec"].reduceRight<JsonMap>((inner, key) => ({ [key]: inner }), {
      priorityClassName: name,
    }),
  });
  return {
    objects: [{ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name }, value }],
    patch: workloads.map(setClass),
  };
}

/** No higher than it takes: what outranks the workloads now goes on doing so if that is enough. */
function raisingPriority({ world: { store } }: Incident, workloads: readonly Workload[]): Change[] {
  if (workloads.length === 0) return [];
  const prioritiesOf = (pods: readonly Pod[]) => new Set(pods.map(({ spec }) => spec.priority ?? 0));
  const own = Math.max(...prioritiesOf(workloads.flatMap((workload) => store.podsOf(refOf(workload)))));
  const levels = [...prioritiesOf(store.list<Pod>("Pod"))]
    .filter((level) => level >= own && level < HIGHEST_USER_PRIORITY)
    .sort((a, b) => a - b);
  return escalating(
    levels.map((level, at) => {
      const next = levels[at + 1];
      const ceiling = next === undefined ? HIGHEST_USER_PRIORITY : Math.ceil((level + next) / 2);
      const outranked = next === undefined ? "the other pods" : `the pods of priority ${level}`;
      return {
        title: `Give ${namesOf(workloads)} a priority above ${outranked}`,
        tradeOff: "Other pods are evicted to make way.",
        edits: withPriority(workloads, Math.min(level + PRIORITY_STEP, ceiling)),
      };
    }),
  );
}

function priorityChanges(incident: Incident): Change[] {
  const crowdedOut = incident.workloadsOf(incident.causes("NodeResourcesFit"));
  const all = distinct([...crowdedOut, ...incident.workloadsViolating("evictions")]);
  const named = all.filter((workload) => incident.named.has(refOf(workload)));
  const singly = all.length <= MOST_RAISED_SINGLY ? all.map((workload) => [workload]) : [];
  return [named, ...singly, all].flatMap((workloads) => raisingPriority(incident, workloads));
}

/** How many times the node's CPU and memory it takes for each of the pods to fit: 1, 2, 4 and so on. */
function sizeFor(pods: readonly Pod[], { status }: Node): number {
  const shares = pods.flatMap(({ spec }) =>
    SCALED.map(
      (resource) => (requestsOf(spec)[resource] ?? 0) / amountOf(resource, status.allocatable?.[resource] ?? 0),
    ),
  );
  return 2 ** Math.ceil(Math.log2(shares.reduce((most, share) => (share > most ? share : most), 1)));
}

function scaled(resources: ResourceList = {}, size: number): ResourceList {
  if (size === 1) return resources;
  const larger = SCALED.map((name) => [name, quantityOf(name, amountOf(name, resources[name] ?? 0) * size)]);
  return { ...resources, ...Object.fromEntries(larger) };
}

/** With a status, a node is there from the start. */
function copyOf(model: Node, name: string, size: number): JsonMap {
  const fresh = likenessOf(model, name);
  const price = model.metadata.annotations?.[NODE_COST_ANNOTATION];
  const labels = { ...fresh.metadata.labels, [HOSTNAME_LABEL]: name };
  const annotations = price && { [NODE_COST_ANNOTATION]: String(Number(price) * size) };
  const { capacity, allocatable } = fresh.status;
  const status = {
    ...fresh.status,
    capacity: capacity && scaled(capacity, size),
    allocatable: scaled(allocatable, size),
  };
  return { ...fresh, metadata: { name, labels, annotations }, status };
}

function zoneNote({ metadata }: Node): string {
  const zone = metadata.labels?.[ZONE_LABEL];
  return zone === undefined ? "" : `, in zone ${zone}`;
}

function nodeChanges({ world, resolved }: Incident, stranded: readonly Cause[]): Change[] {
  const pods = [...new Map(stranded.flatMap(pendingPods).map((pod) => [refOf(pod), pod])).values()];
  const wouldTake = (node: Node) =>
    pods.some(({ spec }) => allowsNode(spec, node) && !blockingTaint(node, spec.tolerations));
  // The node that the pods need may be the one that the timeline took away.
  const given = [...resolved.scenario.existing, ...resolved.scenario.created].filter(({ kind }) => kind === "Node");
  const gone = given.filter((node) => !world.store.get(refOf(node))) as Node[];
  const fixed = [...world.store.list<Node>("Node"), ...gone].filter(
    ({ metadata }) => !metadata.annotations?.[NODE_GROUP_ANNOTATION],
  );
  const models = [...groupBy(fixed, (node) => canonicalJson(likenessOf(node, ""))).values()]
    .map((alike) => alike[0]!)
    .filter((model) => wouldTake(likenessOf(model, "")));
  const freeName = (model: Node, ordinal: number) => {
    // Nodes like two models may be added together, and must not share a name.
    const stem = models.length > 1 ? model.metadata.name : model.metadata.name.replace(/-\d+$/, "");
    let name = `${stem}-extra-${ordinal}`;
    while (world.store.get(nodeRef(name))) name += "-extra";
    return name;
  };
  const adding = (model: Node, size: number, count: number): Change => {
    const like = size === 1 ? "like" : `${size} times the size of`;
    return {
      title: `Add ${count === 1 ? "a node" : counted(count, "node")} ${like} ${model.metadata.name}${zoneNote(model)}`,
      edits: { objects: Array.from({ length: count }, (_, at) => copyOf(model, freeName(model, at + 1), size)) },
    };
  };
  const sizes = models.map((model) => ({ model, size: sizeFor(pods, model) })).sort((a, b) => a.size - b.size);
  // A new machine type is offered only when none of those in use is large enough.
  const shapes = [...sizes.map(({ model }) => ({ model, size: 1 })), ...(sizes[0]?.size === 1 ? [] : sizes)];
  return shapes
    .filter(({ size }) => size <= LARGEST_SIZE)
    .slice(0, MOST_NODE_SHAPES)
    .flatMap(({ model, size }) => escalating(countsUpTo(pods.length).map((count) => adding(model, size, count))));
}

function groupChanges(incident: Incident): Change[] {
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

export function roomChanges(incident: Incident): Change[] {
  const stranded = incident
    .causes()
    .filter(({ problem, rules }) => problem === "stranded" && !rules.includes("ClusterAutoscaler"));
  return [...priorityChanges(incident), ...groupChanges(incident), ...nodeChanges(incident, stranded)];
}
