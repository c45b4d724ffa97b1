// What a scenario says of Karpenter. A `karpenter.sh/v1` NodePool among its objects turns it on.

import { KARPENTER_FINALIZER, NODE_CLASS_KINDS } from "../../api/karpenter-names.ts";
import { isKnownKind } from "../../api/kinds.ts";
import { type Ref, refOf } from "../../api/ref.ts";
import type { NodeClass, NodePool } from "../../api/shapes/karpenter.ts";
import type { KubeObject } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import { INSTANCE_TYPE_LABEL, NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import type { Notice } from "../../engine/notices.ts";
import { configOf, type KarpenterConfig, type KarpenterInput } from "../../provisioning/karpenter/config.ts";
import { isKarpenterDeployment } from "../../provisioning/karpenter/controller.ts";
import { sizingOf, type TypeSources } from "../../provisioning/karpenter/instance-types/catalogue.ts";
import { offeringOfNode } from "../../provisioning/karpenter/instance-types/instance-type.ts";
import {
  isNodePool,
  nodeClassHashOf,
  nodeClassRefOf,
  poolNameOf,
  templateHashOf,
} from "../../provisioning/karpenter/node-pool.ts";
import { groupOfPool } from "../../provisioning/karpenter/pool-group.ts";
import type { KarpenterSettings } from "../../provisioning/karpenter/settings.ts";
import { isLive } from "../manifests/live.ts";
import { withMetadata } from "../manifests/provenance.ts";
import { ec2FactsAmong } from "./aws-cli.ts";
import { karpenterFlags, removedStartupTaints } from "./flags.ts";
import { type InstanceTypeEntry, writtenTypeOf } from "./instance-types.ts";
import { noticesOnKarpenter } from "./notices.ts";
import { zonesAmong } from "./zones.ts";

type Objects = Map<Ref, KubeObject>;

export interface KarpenterParts {
  /** At time 0, and as they were found before any patch. Karpenter's nodes are marked in both. */
  objects: Objects;
  found: Objects;
  /** What the layers give for time 0, from the bottom up, with those that a later one replaces. */
  written: readonly KubeObject[];
  /** Updates, and all that is applied later. */
  later: readonly KubeObject[];
  ec2Facts: readonly KubeObject[];
  instanceTypes: readonly InstanceTypeEntry[];
  settings: KarpenterSettings;
}

export const isNodeClass = (object: KubeObject): object is NodeClass =>
  NODE_CLASS_KINDS.includes(object.kind) && isKnownKind(object);

/** Whether a change to it is simulated, given that Karpenter is. */
export const isKarpenterObject = (object: KubeObject): boolean =>
  isNodePool(object) || isNodeClass(object) || (isKnownKind(object) && /^Node(?:Claim|Overlay)$/.test(object.kind));

const isNode = (object: KubeObject): object is Node => object.kind === "Node";

/** A dump's version of each object, or else the first. */
function earliest(objects: readonly KubeObject[]): Objects {
  const lastFirst = objects.toReversed().sort((a, b) => Number(isLive(a)) - Number(isLive(b)));
  return new Map(lastFirst.map((object) => [refOf(object), object]));
}

function poolOfNode(node: Node, pools: ReadonlyMap<string, NodePool>): NodePool | undefined {
  const name = poolNameOf(node);
  // One that the scenario has put in a node group is the Cluster Autoscaler's.
  return name === undefined || (node.metadata.annotations?.[NODE_GROUP_ANNOTATION] ?? name) !== name
    ? undefined
    : pools.get(name);
}

function markNodes(
  objects: Objects,
  pools: ReadonlyMap<string, NodePool>,
  found: Objects,
  config: KarpenterConfig,
): void {
  for (const node of [...objects.values()].filter(isNode)) {
    const pool = poolOfNode(node, pools);
    if (!pool) continue;
    const { labels = {}, annotations, finalizers = [] } = node.metadata;
    const nodeClass = nodeClassRefOf(pool);
    const type = config
      .catalogueOf(nodeClass, found.get(nodeClass) as NodeClass)
      .find(({ name }) => name === labels[INSTANCE_TYPE_LABEL]);
    const price = type && offeringOfNode(type, labels)?.price;
    const marks = {
      ...(price !== undefined && { [NODE_COST_ANNOTATION]: String(price) }),
      ...annotations,
      [NODE_GROUP_ANNOTATION]: pool.metadata.name,
    };
    objects.set(
      refOf(node),
      withMetadata(node, { annotations: marks, finalizers: [...new Set([...finalizers, KARPENTER_FINALIZER])] }),
    );
  }
}

/** Undefined when the scenario has no NodePool. */
export function karpenterInputOf(parts: KarpenterParts, notices: Notice[]): KarpenterInput | undefined {
  const { objects, found, later } = parts;
  const [given, foundObjects] = [[...objects.values(), ...later], [...found.values()]];
  const asFound = earliest(parts.written.filter((object) => isNodePool(object) || isNodeClass(object)));
  const foundPools = [...asFound.values()].filter(isNodePool);
  const allPools = [...foundPools, ...given.filter(isNodePool)];
  if (allPools.length === 0) return undefined;
  /** The earliest version of each. */
  const pools = new Map(allPools.toReversed().map((pool) => [pool.metadata.name, pool]));
  const classOf = (pool: NodePool) =>
    (asFound.get(nodeClassRefOf(pool)) ?? given.find((other) => refOf(other) === nodeClassRefOf(pool))) as
      | NodeClass
      | undefined;
  const allNodes = foundObjects.filter(isNode);
  const nodes = allNodes.filter((node) => poolOfNode(node, pools));
  const deployment = [...objects.values(), ...foundObjects].find(isKarpenterDeployment);
  const written = parts.instanceTypes.map(writtenTypeOf);
  const ec2 = ec2FactsAmong(parts.ec2Facts);
  const namedZones =
    allNodes.length > 0
      ? written.flatMap(({ zones = [] }) => zones)
      : [...written.flatMap(({ zones = [] }) => zones), ...ec2.spotPrices.map(({ zone }) => zone)];
  const types: TypeSources = {
    written,
    ...ec2,
    nodes: nodes.map((node) => {
      const pool = poolOfNode(node, pools)!;
      return { node, nodeClass: nodeClassRefOf(pool), sizing: sizingOf(classOf(pool)) };
    }),
    zones: zonesAmong(allNodes, allPools, namedZones),
  };
  const origins = [...pools].map(([name, pool]) => {
    const nodeClass = classOf(pool);
    return [
      name,
      {
        spec: pool.spec.template.spec,
        templateHash: templateHashOf(pool),
        nodeClassHash: nodeClass && nodeClassHashOf(nodeClass),
      },
    ];
  });
  const showsAllClasses = [...asFound.values()].some((object) => isNodeClass(object) && isLive(object));
  const input: KarpenterInput = {
    flags: karpenterFlags(parts.settings, deployment, removedStartupTaints(given, allNodes, foundPools), notices),
    types,
    poolNames: [...pools.keys()].sort(),
    groups: [],
    asFound: [...asFound.values()],
    launchedFrom: Object.fromEntries(origins),
    poolsWithNodeClass: [...pools].flatMap(([name, pool]) =>
      showsAllClasses || asFound.has(nodeClassRefOf(pool)) ? name : [],
    ),
    // Without any node, it can only be running outside what the input shows.
    controller: deployment && allNodes.length > 0 ? refOf(deployment) : undefined,
  };
  const config = configOf(input, 0);
  for (const map of new Set([objects, found])) markNodes(map, pools, asFound, config);
  notices.push(...noticesOnKarpenter(input, allPools, given, later));
  return {
    ...input,
    groups: input.poolNames.map((name) => groupOfPool(config, pools.get(name)!, classOf(pools.get(name)!))),
  };
}
