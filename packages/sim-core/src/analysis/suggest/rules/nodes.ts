// Changes that add nodes like those that the cluster has.

import { requestsOf } from "../../../api/pod/traits.ts";
import { amountOf, describeAmount, quantityOf } from "../../../api/quantity.ts";
import { nodeRef, refOf } from "../../../api/ref.ts";
import { allowsNode } from "../../../api/selector.ts";
import type { ResourceList } from "../../../api/shapes/meta.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import type { DaemonSet } from "../../../api/shapes/workloads.ts";
import { blockingTaint } from "../../../api/taints.ts";
import { HOSTNAME_LABEL, NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION, ZONE_LABEL } from "../../../api/well-known.ts";
import { templateOf } from "../../../api/workload.ts";
import { signatureOf } from "../../../scenario/shorthands/node-groups.ts";
import { groupBy, sumOf } from "../../../support/collections.ts";
import { canonicalJson, type JsonMap } from "../../../support/json.ts";
import { counted, listed } from "../../../support/phrases.ts";
import { escalating, type ProposedChange } from "../change.ts";
import type { Cause, Incident } from "../incident.ts";

const MOST_NODE_SHAPES = 12;
export const LARGEST_SIZE = 8;
const SCALED = ["cpu", "memory"];

export const pendingPods = ({ world, pods = [] }: Cause): Pod[] =>
  pods.flatMap((ref) => world.store.get<Pod>(ref) ?? []);

/** 1, 2, then half as many again each time, and last the most. From 2 it goes straight on to a `likely` count. */
export function countsUpTo(most: number, likely = 0): number[] {
  const counts: number[] = [];
  const after = (count: number) => (count === 1 ? 2 : count < likely ? likely : Math.floor(count * 1.5));
  for (let count = 1; count < most; count = after(count)) counts.push(count);
  return [...counts, Math.max(1, most)];
}

const shareOf = ({ spec }: Pick<Pod, "spec">, { status }: Node, resource: string): number =>
  (requestsOf(spec)[resource] ?? 0) / amountOf(resource, status.allocatable?.[resource] ?? 0) || 0;

/** How many times the node's CPU and memory it takes for each pod to fit beside the DaemonSets: 1, 2, 4 and so on. */
export function sizeFor({ world }: Incident, pods: readonly Pod[], node: Node): number {
  const daemons = world.store
    .list<DaemonSet>("DaemonSet")
    .map(templateOf)
    .filter(({ spec }) => allowsNode(spec, node) && !blockingTaint(node, spec.tolerations));
  const shares = SCALED.flatMap((resource) => {
    const taken = sumOf(daemons, (daemon) => shareOf(daemon, node, resource));
    return pods.map((pod) => taken + shareOf(pod, node, resource));
  });
  return 2 ** Math.ceil(Math.log2(shares.reduce((most, share) => Math.max(most, share), 1)));
}

/** How many such nodes the pods' requests add up to. */
const nodesFilledBy = (pods: readonly Pod[], node: Node): number =>
  Math.max(...SCALED.map((resource) => sumOf(pods, (pod) => shareOf(pod, node, resource))));

export function scaled(resources: ResourceList = {}, size: number): ResourceList {
  if (size === 1) return resources;
  const larger = SCALED.map((name) => [name, quantityOf(name, amountOf(name, resources[name] ?? 0) * size)]);
  return { ...resources, ...Object.fromEntries(larger) };
}

export const describeSize = ({ status }: Node, size: number): string =>
  listed(
    SCALED.map((name) => `${describeAmount(name, amountOf(name, status.allocatable?.[name] ?? 0) * size)} ${name}`),
  );

/** With a status, a node is there from the start. */
function copyOf(model: Node, name: string, size: number): JsonMap {
  const fresh = signatureOf(model, name);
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

export const zoneOf = ({ metadata }: Node): string | undefined => metadata.labels?.[ZONE_LABEL];

const nodesIn = (count: number): string => (count === 1 ? "a node" : counted(count, "node"));

/** With those that the timeline took away. */
export function givenNodes({ world, resolved }: Incident): Node[] {
  const given = [...resolved.scenario.existing, ...resolved.scenario.created].filter(({ kind }) => kind === "Node");
  const gone = given.filter((node) => !world.store.get(refOf(node))) as Node[];
  return [...world.store.list<Node>("Node"), ...gone];
}

/** One node of each kind that the pods may use, outside node groups. */
function modelsFor(incident: Incident, pods: readonly Pod[]): Node[] {
  const fixed = givenNodes(incident).filter(({ metadata }) => !metadata.annotations?.[NODE_GROUP_ANNOTATION]);
  const kindOf = (node: Node) => {
    const { metadata, spec, status } = signatureOf(node, "");
    return canonicalJson([metadata.labels, spec?.taints ?? [], status]);
  };
  const wouldTake = (node: Node) =>
    pods.some(({ spec }) => allowsNode(spec, node) && !blockingTaint(node, spec.tolerations));
  return [...groupBy(fixed, kindOf).values()]
    .map((alike) => alike[0]!)
    .filter((model) => wouldTake(signatureOf(model, "")));
}

export function nodeChanges(incident: Incident, stranded: readonly Cause[]): ProposedChange[] {
  const pods = [...new Map(stranded.flatMap(pendingPods).map((pod) => [refOf(pod), pod])).values()];
  const models = modelsFor(incident, pods);
  const replicas = sumOf(incident.workloadsOf(stranded), ({ spec }) => ("replicas" in spec ? spec.replicas : 1));

  function copies(model: Node, count: number, size = 1): JsonMap[] {
    // Nodes like two models may be added together, and must not share a name.
    const stem = models.length > 1 ? model.metadata.name : model.metadata.name.replace(/-\d+$/, "");
    return Array.from({ length: count }, (_, at) => {
      let name = `${stem}-extra-${at + 1}`;
      while (incident.world.store.get(nodeRef(name))) name += "-extra";
      return copyOf(model, name, size);
    });
  }

  function likeOne(model: Node, size: number): ProposedChange[] {
    const like = `like ${model.metadata.name}${size === 1 ? "" : ` but with ${describeSize(model, size)}`}`;
    // A rollout asks for its larger pods one at a time, and in the end all of them need such a node.
    const most = size === 1 ? pods.length : Math.max(pods.length, replicas);
    const where = zoneOf(model) === undefined ? "" : `, in zone ${zoneOf(model)}`;
    return escalating(
      countsUpTo(most, Math.ceil(nodesFilledBy(pods, model) / size)).map((count) => ({
        title: `Add ${nodesIn(count)} ${like}${where}`,
        edits: { objects: copies(model, count, size) },
      })),
    );
  }

  /** Pods that are spread over zones can use no more room in one zone than they have in the others. */
  function inEachZone(fitting: readonly Node[]): ProposedChange[] {
    const zonal = [...groupBy(fitting, zoneOf)].flatMap(([zone, [model]]) => (zone === undefined ? [] : model!));
    if (zonal.length < 2 || pods.length < 2) return [];
    const likely = Math.ceil(nodesFilledBy(pods, zonal[0]!) / zonal.length);
    return escalating(
      countsUpTo(Math.ceil(pods.length / zonal.length), likely).map((count) => ({
        title: `Add ${nodesIn(count)} in each of the zones ${listed(zonal.map((model) => zoneOf(model)!))}`,
        edits: { objects: zonal.flatMap((model) => copies(model, count)) },
      })),
    );
  }

  const sizes = models
    .map((model) => ({ model, size: sizeFor(incident, pods, model) }))
    .sort((a, b) => a.size - b.size);
  const fitting = sizes.filter(({ size }) => size === 1).map(({ model }) => model);
  // A new machine type is offered only when none of those in use is large enough.
  const shapes = [...sizes.map(({ model }) => ({ model, size: 1 })), ...(fitting.length > 0 ? [] : sizes)]
    .filter(({ size }) => size <= LARGEST_SIZE)
    .slice(0, MOST_NODE_SHAPES);
  const hasSpread = pods.some(({ spec }) => spec.topologySpreadConstraints?.length);
  return [...shapes.flatMap(({ model, size }) => likeOne(model, size)), ...(hasSpread ? inEachZone(fitting) : [])];
}
