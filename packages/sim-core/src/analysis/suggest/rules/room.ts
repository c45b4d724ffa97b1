// Changes that make room for pods: priority, another node, a larger node group.

import { groupBy, sumOf } from "../../../objects/collections.ts";
import { canonicalJson, type JsonMap } from "../../../objects/json.ts";
import { counted } from "../../../objects/phrases.ts";
import { nodeRef, refOf } from "../../../objects/ref.ts";
import { allowsNode } from "../../../objects/selector.ts";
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
import type { Change } from "../change.ts";
import { type Cause, distinct, type Incident } from "../incident.ts";
import { namesOf } from "./rollout.ts";

const PRIORITY_STEP = 1000;
const MOST_NODE_SHAPES = 3;

const pendingPods = ({ world, pods = [] }: Cause): Pod[] => pods.flatMap((ref) => world.store.get<Pod>(ref) ?? []);

function priorityChanges(incident: Incident): Change[] {
  const crowdedOut = incident.workloadsOf(incident.causes("NodeResourcesFit"));
  const workloads = distinct([...crowdedOut, ...incident.workloadsViolating("evictions")]);
  if (workloads.length === 0) return [];
  const priorities = incident.world.store.list<Pod>("Pod").map(({ spec }) => spec.priority ?? 0);
  const highest = priorities.reduce(
    (most, value) => (value <= HIGHEST_USER_PRIORITY ? Math.max(most, value) : most),
    0,
  );
  const value = Math.min(highest + PRIORITY_STEP, HIGHEST_USER_PRIORITY);
  const name = `priority-${value}`;
  const setClass = (workload: Workload) => ({
    target: refOf(workload),
    merge: [...templatePathOf(workload.kind), "spec"].reduceRight<JsonMap>((inner, key) => ({ [key]: inner }), {
      priorityClassName: name,
    }),
  });
  return [
    {
      title: `Give ${namesOf(workloads)} a priority above the other pods`,
      tradeOff: "Other pods are evicted to make way.",
      edits: {
        objects: [{ apiVersion: "scheduling.k8s.io/v1", kind: "PriorityClass", metadata: { name }, value }],
        patch: workloads.map(setClass),
      },
    },
  ];
}

/** With a status, a node is there from the start. */
function copyOf(model: Node, name: string): JsonMap {
  const fresh = likenessOf(model, name);
  const price = model.metadata.annotations?.[NODE_COST_ANNOTATION];
  const labels = { ...fresh.metadata.labels, [HOSTNAME_LABEL]: name };
  return { ...fresh, metadata: { name, labels, annotations: price && { [NODE_COST_ANNOTATION]: price } } };
}

function zoneNote({ metadata }: Node): string {
  const zone = metadata.labels?.[ZONE_LABEL];
  return zone === undefined ? "" : `, in zone ${zone}`;
}

function nodeChanges({ world }: Incident, stranded: readonly Cause[]): Change[] {
  const pods = stranded.flatMap(pendingPods);
  const wouldTake = (node: Node) =>
    pods.some(({ spec }) => allowsNode(spec, node) && !blockingTaint(node, spec.tolerations));
  const fixed = world.store.list<Node>("Node").filter(({ metadata }) => !metadata.annotations?.[NODE_GROUP_ANNOTATION]);
  const models = [...groupBy(fixed, (node) => canonicalJson(likenessOf(node, ""))).values()]
    .map((alike) => alike[0]!)
    .filter((model) => wouldTake(likenessOf(model, "")));
  const freeName = (model: Node, ordinal: number) => {
    let name = `${model.metadata.name.replace(/-\d+$/, "")}-extra-${ordinal}`;
    while (world.store.get(nodeRef(name))) name += "-extra";
    return name;
  };
  return models.slice(0, MOST_NODE_SHAPES).flatMap((model) =>
    [...new Set([1, pods.length])].map((count) => ({
      title: `Add ${count === 1 ? "a node" : counted(count, "node")} like ${model.metadata.name}${zoneNote(model)}`,
      edits: { objects: Array.from({ length: count }, (_, at) => copyOf(model, freeName(model, at + 1))) },
    })),
  );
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
    [...new Set([1, mostNeeded])].map((more) => ({
      title: `Raise the maximum of node group ${name} from ${max} to ${max + more}`,
      edits: { nodeGroups: [{ ...written, max: max + more }] },
    })),
  );
}

export function roomChanges(incident: Incident): Change[] {
  const stranded = incident
    .causes()
    .filter(({ problem, rules }) => problem === "stranded" && !rules.includes("ClusterAutoscaler"));
  return [...priorityChanges(incident), ...groupChanges(incident), ...nodeChanges(incident, stranded)];
}
