// Each pod that needs a node finds one at its first try. Then none waits, none preempts, and no node is added.
//
// The pods of the start are taken to keep their room for ever, and the scheduler's own filters say which nodes take the
// pod beside them. Taking a pod away never closes a node, but for spread and pod affinity, which are argued apart. What
// is left is to count how many of those nodes the other new pods can close.

import { hostPortsConflict } from "../../../api/pod/host-ports.ts";
import type { Amounts } from "../../../api/pod/resources.ts";
import type { Ref } from "../../../api/ref.ts";
import { matchesSelector } from "../../../api/selector.ts";
import type { Node } from "../../../api/shapes/node.ts";
import type { Pod, PodAffinityTerm } from "../../../api/shapes/pod.ts";
import { HOSTNAME_LABEL } from "../../../api/well-known.ts";
import { ClusterSnapshot } from "../../../scheduler/cluster-snapshot.ts";
import { disksOf } from "../../../scheduler/plugins/volumes/disks.ts";
import { likelyLimit } from "../../../scheduler/plugins/volumes/unknown-attach-limits.ts";
import { countOf, groupBy, sumOf } from "../../../support/collections.ts";
import { own, valueAt } from "../../../support/json.ts";
import { memoByIdentity, once } from "../../../support/memo.ts";
import { counted } from "../../../support/phrases.ts";
import { antiAffinityOf, hardSpreadsOf, podAffinityOf } from "../../pod-rules.ts";
import { DISKS, fitsIn, freeRoomOf, needsOf } from "../../room.ts";
import { mostNodesFilled } from "./blocking.ts";
import { demand } from "./conditions.ts";
import { mayCloseAll } from "./filling-search.ts";
import { type Layout, othersThan, podsOf } from "./layout.ts";
import type { Arrival } from "./movers.ts";
import { type SpreadBounds, spreadBoundsOf } from "./spread.ts";

export interface Margin {
  /** The fewest nodes that keep room for a pod. */
  nodes: number;
  workload: Ref;
}

/** The rest is for finding a counterexample. */
const SHARE_OF_BUDGET = 0.5;

/** Their objections last as long as the pods do. A cordon may be lifted, and a disk detached. */
const ABOUT_PODS = new Set<string | undefined>(["NodeResourcesFit", "NodePorts", "InterPodAffinity"]);

const largestNeedsOf = memoByIdentity((arrival: Arrival): Amounts => {
  const largest: Amounts = {};
  for (const [resource, amount] of podsOf(arrival).flatMap((pod) => Object.entries(needsOf(pod))))
    largest[resource] = Math.max(largest[resource] ?? 0, amount);
  return largest;
});

const namesNamespace = ({ namespaces }: PodAffinityTerm, { metadata }: Pod, other: Pod) =>
  (namespaces?.length ? namespaces : [metadata.namespace]).includes(other.metadata.namespace);

/** A namespace selector is taken to select every namespace. */
const termsAgainst = (pod: Pod, other: Pod) =>
  antiAffinityOf(pod).filter(
    (term) =>
      matchesSelector(term.labelSelector, other.metadata.labels) &&
      (term.namespaceSelector || namesNamespace(term, pod, other)),
  );

const withoutCountingRules = (pod: Pod): Pod => ({
  ...pod,
  spec: {
    ...pod.spec,
    topologySpreadConstraints: undefined,
    affinity: { ...pod.spec.affinity, podAffinity: undefined },
  },
});

export class Room {
  readonly #layout: Layout;
  readonly #snapshot: ClusterSnapshot;
  readonly #free: Map<Node, Amounts>;
  readonly #upgraded: Set<string>;
  readonly #hostnamesDiffer: boolean;

  constructor(layout: Layout) {
    const { start, nodes, arrivals, plan } = layout;
    const { store } = start;
    this.#layout = layout;
    this.#upgraded = new Set(plan.upgrade?.nodes);
    this.#hostnamesDiffer =
      new Set(nodes.map(({ metadata }) => metadata.labels?.[HOSTNAME_LABEL])).size === nodes.length;
    this.#snapshot = new ClusterSnapshot(start, {});
    for (const pod of arrivals.flatMap(({ replaces }) => replaces)) this.#snapshot.removePod(pod);

    const drivers = new Set(arrivals.flatMap(podsOf).flatMap((pod) => disksOf(pod, store).map(({ driver }) => driver)));
    // Beyond this a run would doubt that a node with no CSINode can attach them.
    const likely = Math.min(...[...drivers].map((driver) => likelyLimit(start, driver)));
    const attachments = groupBy(store.list("VolumeAttachment"), (one) => valueAt(one, ["spec", "nodeName"]));
    const freeOf = (node: Node) => {
      const { name } = node.metadata;
      const pods = this.#snapshot.podsOn(name);
      const free = freeRoomOf(store, node, pods);
      const disks = store.get(`CSINode/${name}`) ? free[DISKS]! : likely - sumOf(pods, (pod) => needsOf(pod)[DISKS]!);
      return { ...free, [DISKS]: disks - (attachments.get(name)?.length ?? 0) };
    };
    const open = nodes.filter(({ metadata }) => !plan.closed.has(metadata.name));
    this.#free = new Map(open.map((node) => [node, freeOf(node)]));
  }

  /** Undefined when no pod needs a node. */
  margin(): Margin | undefined {
    let least: Margin | undefined;
    for (const arrival of this.#layout.arrivals) {
      for (const pod of arrival.forms) {
        demand("room", this.#hasTime(), "counting used up half of the budget");
        const nodes = this.#marginOf(arrival, pod);
        if (!least || nodes < least.nodes) least = { nodes, workload: arrival.workload };
      }
    }
    return least;
  }

  #marginOf(arrival: Arrival, pod: Pod): number {
    const [needs, bare, isNearPartners] = [needsOf(pod), withoutCountingRules(pod), this.#affinityOf(pod)];
    // Its forerunner may still be stopping. That is on a closed node, but a wider rule reaches beyond it.
    if (this.#layout.mayBeEvictedAgain(arrival))
      for (const other of podsOf(arrival)) this.#excludes(arrival, pod, other);
    const spreads = hardSpreadsOf(pod).map((constraint) => spreadBoundsOf(this.#layout, arrival, pod, constraint));
    const fitting = [...this.#free]
      .filter(([node, free]) => fitsIn(free, needs) && !this.#snapshot.filter(bare, node.metadata.name))
      .map(([node]) => node)
      .filter(isNearPartners);
    const openUnder = (some: readonly SpreadBounds[]) =>
      fitting.filter((node) => some.every(({ alwaysOpen, domainOf }) => alwaysOpen.has(domainOf(node)!)));
    // One constraint may be met by room wherever it can send the pod, since the emptiest domain always passes.
    const casesOf = (spread: SpreadBounds) => {
      const open = openUnder(spreads.filter((other) => other !== spread));
      return spread.passing.map((domains) => open.filter((node) => domains.has(spread.domainOf(node)!)));
    };
    const ways = [[openUnder(spreads)], ...spreads.map(casesOf)];
    const counts = ways.map((cases) => Math.min(...cases.map((nodes) => this.#kept(arrival, pod, nodes))));
    const keepsOne = (nodes: Node[]) => this.#kept(arrival, pod, nodes) >= 1 || !this.#mayCloseAll(arrival, pod, nodes);
    const margin = Math.max(...counts) >= 1 ? Math.max(...counts) : Number(ways.some((cases) => cases.every(keepsOne)));
    demand(
      "room",
      margin >= 1,
      `a new pod of ${arrival.workload} fits on ${counted(fitting.length, "node")} beside the pods of the start, and ${
        spreads.length > 0 ? "its spread rule or " : ""
      }the other new pods may leave it none`,
    );
    return margin;
  }

  #rivalsOf(arrival: Arrival, pod: Pod) {
    return othersThan(arrival, this.#layout.arrivals).map((rival) => ({
      ...rival,
      needs: largestNeedsOf(rival.arrival),
      excludes: podsOf(rival.arrival).some((other) => this.#excludes(arrival, pod, other)),
    }));
  }

  /** How many of the nodes still take the pod, whatever the other new pods do. */
  #kept(arrival: Arrival, pod: Pod, nodes: readonly Node[]): number {
    const layout = this.#layout;
    const near = this.#rivalsOf(arrival, pod).filter((rival) =>
      nodes.some((node) => layout.reaches(rival.arrival, node)),
    );
    const sharing = near.filter(({ excludes }) => !excludes);
    const filled = mostNodesFilled(
      nodes.map((node) => this.#free.get(node)!),
      needsOf(pod),
      sharing,
    );
    const taken = sumOf(near, ({ excludes, count }) => (excludes ? count : 0));
    const upgraded = countOf(nodes, ({ metadata }) => this.#upgraded.has(metadata.name));
    return nodes.length - filled - taken - Math.min(upgraded, layout.plan.upgrade?.atOnce ?? 0);
  }

  #mayCloseAll(arrival: Arrival, pod: Pod, nodes: readonly Node[]): boolean {
    const layout = this.#layout;
    const rivals = this.#rivalsOf(arrival, pod).map((rival) => ({
      ...rival,
      reaches: nodes.map((node) => layout.reaches(rival.arrival, node) && this.#mayHold(node, rival.arrival)),
    }));
    const upgrade = {
      needs: {},
      count: layout.plan.upgrade?.atOnce ?? 0,
      excludes: true,
      reaches: nodes.map(({ metadata }) => this.#upgraded.has(metadata.name)),
    };
    const rooms = nodes.map((node) => this.#free.get(node)!);
    return !this.#hasTime() || mayCloseAll(rooms, needsOf(pod), [...rivals, upgrade]);
  }

  /** With only the pods that never move in its way. */
  #mayHold({ metadata: { name } }: Node, { forms, replaces }: Arrival): boolean {
    const isKeptOff = (pod: Pod) => ABOUT_PODS.has(this.#emptiest().filter(withoutCountingRules(pod), name)?.plugin);
    return replaces.some(({ spec }) => spec.nodeName === name) || !forms.every(isKeptOff);
  }

  readonly #emptiest = once(() => {
    const layout = this.#layout;
    const snapshot = new ClusterSnapshot(layout.start, {});
    for (const pod of layout.placed) if (!layout.isFixed(pod)) snapshot.removePod(pod);
    return snapshot;
  });

  #hasTime(): boolean {
    return this.#layout.start.wiring.budget.used() < SHARE_OF_BUDGET;
  }

  /** Whether the other pod closes its node to this one, however much room there is. */
  #excludes({ workload }: Arrival, pod: Pod, other: Pod): boolean {
    const terms = [...termsAgainst(pod, other), ...termsAgainst(other, pod)];
    demand(
      "wide-anti-affinity",
      terms.every(({ topologyKey }) => topologyKey === HOSTNAME_LABEL && this.#hostnamesDiffer),
      `one pod that moves can close several nodes to a pod of ${workload}, by anti-affinity`,
    );
    return terms.length > 0 || hostPortsConflict(pod, other, this.#layout.start.features);
  }

  /** Only a partner that never moves is counted on. As upstream, it must match all of the terms. */
  #affinityOf(pod: Pod): (node: Node) => boolean {
    const [layout, terms] = [this.#layout, podAffinityOf(pod)];
    if (terms.length === 0) return () => true;
    const isPartner = (other: Pod) =>
      layout.isFixed(other) &&
      terms.every(
        (term) =>
          !term.namespaceSelector &&
          namesNamespace(term, pod, other) &&
          matchesSelector(term.labelSelector, other.metadata.labels),
      );
    const homes = layout
      .podsIn(pod.metadata.namespace)
      .filter(isPartner)
      .map((other) => layout.nodeOf(other));
    return ({ metadata }) =>
      terms.every(({ topologyKey }) => {
        const domain = own(metadata.labels, topologyKey);
        return domain !== undefined && homes.some((home) => own(home.metadata.labels, topologyKey) === domain);
      });
  }
}
