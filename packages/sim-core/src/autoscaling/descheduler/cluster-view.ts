// The cluster as one cycle sees it, and the descheduler's own test of whether a pod fits a node.

import { isNodeReady } from "../../api/node-state.ts";
import { type Amounts, amountsOf, podRequests } from "../../api/pod/resources.ts";
import { holdsNode } from "../../api/pod/state.ts";
import { refOf } from "../../api/ref.ts";
import { allowsNode, matchesSelector } from "../../api/selector.ts";
import type { LabelSelector } from "../../api/shapes/meta.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod, PodAffinityTerm, PodSpec } from "../../api/shapes/pod.ts";
import { blockingTaint } from "../../api/taints.ts";
import type { World } from "../../engine/world.ts";
import { entryOf } from "../../support/collections.ts";
import { own } from "../../support/json.ts";
import { memoByIdentity } from "../../support/memo.ts";

/** With the pod itself, as one of `pods`. Unlike the scheduler, it knows neither sidecars nor pod-level requests. */
export const usageOfSpec = memoByIdentity((spec: PodSpec): Amounts => {
  const initContainers = spec.initContainers?.map((container) => ({ ...container, restartPolicy: undefined }));
  return { ...podRequests({ ...spec, initContainers, resources: undefined }), pods: 1 };
});

export const capacityOf = memoByIdentity((node: Node) => amountsOf(node.status.allocatable));

export const antiAffinityOf = ({ spec }: Pod): PodAffinityTerm[] =>
  spec.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [];

/** Unlike the scheduler, the descheduler ignores a term's `namespaceSelector`. */
export function repels(pod: Pod, { namespaces, labelSelector }: PodAffinityTerm, other: Pod): boolean {
  const meant = namespaces?.length ? namespaces : [pod.metadata.namespace];
  const { namespace, labels } = other.metadata;
  return meant.includes(namespace) && matchesSelector(labelSelector, labels) && refOf(other) !== refOf(pod);
}

export class ClusterView {
  readonly #world: World;
  readonly #ready: Node[];
  readonly #usage = new Map<Node, Amounts>();

  constructor(world: World) {
    this.#world = world;
    this.#ready = world.store.list<Node>("Node").filter(isNodeReady);
  }

  readyNodes(selector: LabelSelector | undefined): Node[] {
    return selector ? this.#ready.filter(({ metadata }) => matchesSelector(selector, metadata.labels)) : this.#ready;
  }

  podsOn({ metadata }: Node): Pod[] {
    return this.#world.store.podsOn(metadata.name).filter(holdsNode);
  }

  /** An evicted pod counts until it has stopped, and nothing is reserved for its replacement. */
  usageOf(node: Node): Readonly<Amounts> {
    return entryOf(this.#usage, node, () => {
      const usage: Amounts = {};
      for (const { spec } of this.podsOn(node)) {
        for (const [resource, amount] of Object.entries(usageOfSpec(spec))) {
          usage[resource] = (own(usage, resource) ?? 0) + amount;
        }
      }
      return usage;
    });
  }

  /** It knows nothing of topology spread, pod affinity, volumes or ports, so a pod may pass and end up Pending. */
  fits(pod: Pod, node: Node): boolean {
    if (node.spec.unschedulable || !allowsNode(pod.spec, node) || blockingTaint(node, pod.spec.tolerations))
      return false;
    if (pod.spec.nodeName !== node.metadata.name && !this.#hasRoom(pod, node)) return false;
    return !antiAffinityOf(pod).some(
      (term) =>
        own(node.metadata.labels, term.topologyKey) !== undefined &&
        this.podsOn(node).some((other) => repels(pod, term, other)),
    );
  }

  fitsAnother(pod: Pod, nodes: readonly Node[]): boolean {
    return nodes.some((node) => node.metadata.name !== pod.spec.nodeName && this.fits(pod, node));
  }

  #hasRoom({ spec }: Pod, node: Node): boolean {
    const [capacity, usage] = [capacityOf(node), this.usageOf(node)];
    return Object.entries(usageOfSpec(spec)).every(
      ([resource, amount]) => amount <= (own(capacity, resource) ?? 0) - (own(usage, resource) ?? 0),
    );
  }
}
