// The cluster as Karpenter sees it at one instant. All the simulations of one decision share it.

import { conditionOf } from "../../../api/conditions.ts";
import { type Amounts, amountsOf } from "../../../api/pod/resources.ts";
import { holdsNode, isTerminating } from "../../../api/pod/state.ts";
import { nodeRef } from "../../../api/ref.ts";
import type { NodeClass, NodePool } from "../../../api/shapes/karpenter.ts";
import type { Labels, ResourceList } from "../../../api/shapes/meta.ts";
import type { Node, Taint } from "../../../api/shapes/node.ts";
import type { Pod } from "../../../api/shapes/pod.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import { isDaemonSetPod } from "../../../api/workload.ts";
import type { World } from "../../../engine/world.ts";
import { compareText } from "../../../support/json.ts";
import { memoByIdentity, once } from "../../../support/memo.ts";
import type { KarpenterConfig } from "../config.ts";
import { type Claim, markedForDeletion, nodeClaims, nodeNamesInOrder } from "../node-claims.ts";
import { nodeClassRefOf, poolsIn } from "../node-pool.ts";
import { demandOf, largestOf, minus, plus } from "./amounts.ts";
import { daemonPodsFor, daemonPodsIn } from "./daemons.ts";
import { oneOf, Requirements } from "./requirements.ts";
import { type Template, templateOf } from "./templates.ts";

/** A node, or a claim whose node is on its way. */
export interface StateNode {
  name: string;
  /** As it is, or as it will be. */
  node: Node;
  labels: Labels;
  requirements: Requirements;
  /** Absent on a node that is not Karpenter's. */
  claim: Claim | undefined;
  isInitialized: boolean;
  isMarkedForDeletion: boolean;
  /** Without those that it is expected to lose as it starts. */
  taints: readonly Taint[];
  pods: readonly Pod[];
  /** After its pods, and the DaemonSet pods that are still to come. */
  room(): Amounts;
}

const PASSING_TAINT =
  /^(?:node\.kubernetes\.io\/(?:not-ready|unreachable)|node\.cloudprovider\.kubernetes\.io\/uninitialized|karpenter\.sh\/unregistered|readiness\.k8s\.io\/.*)$/;

export const isStartupTaint = ({ key, effect }: Taint, { startupTaints }: Claim): boolean =>
  PASSING_TAINT.test(key) || startupTaints.some((other) => other.key === key && other.effect === effect);

const NO_LABELS: Labels = {};
const amountsIn = memoByIdentity((list: ResourceList) => amountsOf(list));

export const capacityOf = ({ status }: Node): Amounts => amountsIn(status.capacity ?? status.allocatable ?? {});

const requirementsOfNode = memoByIdentity(({ name, labels = NO_LABELS }: Node["metadata"]) =>
  Requirements.ofLabels(labels).and([oneOf(HOSTNAME_LABEL, [labels[HOSTNAME_LABEL] ?? name])]),
);

export class ClusterState {
  readonly world: World;
  readonly config: KarpenterConfig;
  /** In the order in which pods try them. */
  readonly nodes: readonly StateNode[];
  readonly daemons = once(() => daemonPodsIn(this.world.store));
  /** Of the pools that can launch nodes, in the order in which pods try them. */
  readonly templates = once((): Template[] =>
    poolsIn(this.world.store)
      .filter((pool) => this.whyNotReady(pool) === undefined)
      .sort((a, b) => (b.spec.weight ?? 0) - (a.spec.weight ?? 0) || compareText(b.metadata.name, a.metadata.name))
      .map((pool) => templateOf(this.world, this.config, pool, this.daemons())),
  );

  constructor(world: World, config: KarpenterConfig) {
    this.world = world;
    this.config = config;
    const nodes = nodeNamesInOrder(world).map((name) => this.#stateOf(name));
    this.nodes = nodes.sort((a, b) => Number(b.isInitialized) - Number(a.isInitialized));
  }

  whyNotReady(pool: NodePool): string | undefined {
    const ref = nodeClassRefOf(pool);
    const nodeClass = this.world.store.get<NodeClass>(ref);
    if (isTerminating(pool)) return "it is being deleted";
    if (!nodeClass)
      return this.config.poolsWithNodeClass.includes(pool.metadata.name) ? `${ref} does not exist` : undefined;
    if (isTerminating(nodeClass)) return `${ref} is being deleted`;
    return conditionOf(nodeClass, "Ready")?.status === "False" ? `${ref} is not Ready` : undefined;
  }

  #stateOf(name: string): StateNode {
    const { world } = this;
    const claim = nodeClaims.get(world, name);
    const node = claim?.booting ?? world.store.get<Node>(nodeRef(name))!;
    const isInitialized = !claim || claim.initializedAtMs !== undefined;
    const taints = (node.spec.taints ?? []).filter((taint) => isInitialized || !isStartupTaint(taint, claim));
    const pods = world.store.podsOn(name).filter(holdsNode);
    const requirements = requirementsOfNode(node.metadata);
    const demands = (some: readonly Pod[]) => some.map(({ spec }) => demandOf(spec));
    const room = once(() => {
      const expected = plus({}, demands(daemonPodsFor(this.daemons(), taints, requirements)));
      const daemons = largestOf([expected, plus({}, demands(pods.filter(isDaemonSetPod)))]);
      return minus(amountsIn(node.status.allocatable ?? {}), [
        daemons,
        ...demands(pods.filter((pod) => !isDaemonSetPod(pod))),
      ]);
    });
    const isMarkedForDeletion = claim ? markedForDeletion.get(world, name) === true : isTerminating(node);
    const labels = node.metadata.labels ?? NO_LABELS;
    return { name, node, labels, requirements, claim, isInitialized, isMarkedForDeletion, taints, pods, room };
  }
}
