// The scheduler's view of nodes and the pods on them. A node is a slot: an index into flat arrays.

import type { Features } from "../../api/features.ts";
import type { Amounts } from "../../api/pod/resources.ts";
import { amountOf } from "../../api/quantity.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod, Volume } from "../../api/shapes/pod.ts";
import { Groups } from "../../engine/state/groups.ts";
import { entryOf } from "../../support/collections.ts";
import { own } from "../../support/json.ts";
import { Column, type NodesVersion, nextVersion } from "./column.ts";
import type { Presence } from "./domain-counts.ts";
import { DomainCounter, type DomainCounts } from "./domain-counts.ts";
import { visitingOrder, zoneKeyOf } from "./node-order.ts";
import { type AffinityTerm, type PodGroup, PodGroups } from "./pod-groups.ts";
import { type PodRequests, schedulingRequestsOf, withSidecarsAsInit } from "./pod-requests.ts";
import { CPU, MEMORY, PODS, ROW, SCORED_CPU, SCORED_MEMORY, USED_CPU, USED_MEMORY, USED_PODS } from "./rows.ts";

/** A pod with what the scheduler derives from it. */
export interface PodInfo {
  readonly pod: Pod;
  readonly priority: number;
  readonly requests: PodRequests;
  readonly group: PodGroup;
  readonly terms: readonly AffinityTerm[];
}

const NO_PODS: readonly PodInfo[] = [];
const NO_VOLUMES: readonly Volume[] = [];
const MOST_COLUMN_CELLS = 8_000_000;

let lastStamp = 0;

/** What stays true in every fork. */
interface Shared {
  features: Features;
  podGroups: PodGroups;
  columns: Map<string, Column>;
  domainIds: Map<string, Map<string, number>>;
}

const isSamePod = ({ metadata: a }: Pod, { metadata: b }: Pod) => a.name === b.name && a.namespace === b.namespace;

export class SchedulerCache {
  readonly podGroups: PodGroups;
  /** By slot. A slot is empty when its node is gone, though pods may still name it. */
  readonly nodes: (Node | undefined)[];
  /** By slot. The lists are replaced, never changed. */
  readonly podsOnNode: (readonly PodInfo[])[];
  /** By slot: pending pods for which preemption is making room there. */
  readonly nominatedPods: (readonly PodInfo[])[];
  /** By slot: the same number, in any fork, only for the same node with the same pods and nominations. */
  readonly stamps: number[];
  rows: Float64Array;
  nominatedCount: number;
  /** Replaced when a node changes. */
  nodesVersion: NodesVersion;
  /** Replaced when anything changes that a decision could depend on. */
  version: object = {};
  readonly #shared: Shared;
  readonly #usedOthers: (Amounts | undefined)[];
  readonly #presence: Groups<PodGroup | AffinityTerm | string, Presence>;
  /** A fork starts with none of its own. */
  readonly #counter = new DomainCounter<PodGroup | AffinityTerm | string>();
  readonly #freeSlots: number[];
  readonly #priorities: Map<number, number>;
  #slots: Map<string, number>;
  #sharesSlots: boolean;
  #order: Int32Array | undefined;

  /** A fork of another cache, or an empty one with room for so many nodes. */
  constructor(from: SchedulerCache | Features, capacity = 1) {
    const origin = from instanceof SchedulerCache ? from : undefined;
    this.#shared =
      from instanceof SchedulerCache
        ? from.#shared
        : { features: from, podGroups: new PodGroups(), columns: new Map(), domainIds: new Map() };
    this.podGroups = this.#shared.podGroups;
    this.nodes = origin?.nodes.slice() ?? [];
    this.podsOnNode = origin?.podsOnNode.slice() ?? [];
    this.nominatedPods = origin?.nominatedPods.slice() ?? [];
    this.stamps = origin?.stamps.slice() ?? [];
    this.rows = origin?.rows.slice() ?? new Float64Array(ROW * capacity);
    this.nominatedCount = origin?.nominatedCount ?? 0;
    this.nodesVersion = origin?.nodesVersion ?? nextVersion(undefined, 0);
    this.#usedOthers = origin ? origin.#usedOthers.slice() : [];
    this.#presence = new Groups(origin ? origin.#presence : undefined);
    this.#freeSlots = origin ? origin.#freeSlots.slice() : [];
    this.#priorities = new Map(origin ? origin.#priorities : undefined);
    this.#slots = origin ? origin.#slots : new Map();
    this.#order = origin?.order;
    this.#sharesSlots = origin !== undefined;
    if (origin) origin.#sharesSlots = true;
  }

  /** The slots that have a node. It depends on the nodes alone, not on the order in which they came. */
  get order(): Int32Array {
    this.#order ??= visitingOrder(this.nodes);
    return this.#order;
  }

  slotOf(nodeName: string): number | undefined {
    const slot = this.#slots.get(nodeName);
    return slot !== undefined && this.nodes[slot] ? slot : undefined;
  }

  /** The same list, in any fork, for as long as the node's pods stay as they are. */
  podsOn(nodeName: string): readonly PodInfo[] {
    const slot = this.slotOf(nodeName);
    return slot === undefined ? NO_PODS : this.podsOnNode[slot]!;
  }

  nameOf(slot: number): string {
    return this.nodes[slot]!.metadata.name;
  }

  infoOf(pod: Pod): PodInfo {
    const { podGroups } = this;
    const priority = pod.spec.priority ?? 0;
    const requests = schedulingRequestsOf(pod);
    return {
      pod,
      priority,
      requests: this.#shared.features.sidecarsAddUpInScores ? requests : withSidecarsAsInit(requests, pod),
      group: podGroups.groupOf(pod),
      terms: podGroups.termsOf(pod),
    };
  }

  /** Where the pods are that are of that group, carry that term, or use that claim (`namespace/name`). */
  presenceOf(what: PodGroup | AffinityTerm | string): Iterable<Presence> {
    return this.#presence.of(what).values();
  }

  /** The same by the domains of a column. Not to be written to, and good until the cluster changes. */
  countsOf(what: PodGroup | AffinityTerm, domains: Column): DomainCounts {
    return this.#counter.countsOf(what, domains, this.#presence.of(what));
  }

  podsBelow(priority: number): Pod[] {
    if (!this.hasPodBelow(priority)) return [];
    return this.podsOnNode.flatMap((infos) => infos.filter((info) => info.priority < priority).map(({ pod }) => pod));
  }

  hasPodBelow(priority: number): boolean {
    for (const other of this.#priorities.keys()) if (other < priority) return true;
    return false;
  }

  allocatable(slot: number, resource: string): number {
    const { allocatable, capacity } = this.nodes[slot]!.status;
    return amountOf(resource, own(allocatable ?? capacity, resource) ?? 0);
  }

  used(slot: number, resource: string): number {
    if (resource === "cpu") return this.rows[slot * ROW + USED_CPU]!;
    if (resource === "memory") return this.rows[slot * ROW + USED_MEMORY]!;
    return resource === "pods" ? this.rows[slot * ROW + USED_PODS]! : (own(this.#usedOthers[slot], resource) ?? 0);
  }

  /** The key must say all that `compute` depends on, apart from the node. */
  perNodeValues(key: string, compute: (node: Node) => number): Column {
    const { columns } = this.#shared;
    let perNodeValues = columns.get(key);
    if (!perNodeValues) {
      if (columns.size * (this.nodes.length + 100) > MOST_COLUMN_CELLS) columns.clear();
      perNodeValues = new Column(compute);
      columns.set(key, perNodeValues);
    }
    return perNodeValues.refresh(this.nodes, this.nodesVersion);
  }

  /** The node's value of that label as a small number; 0 when it has none. */
  domainOf(node: Node, topologyKey: string): number {
    const value = own(node.metadata.labels, topologyKey);
    if (value === undefined) return 0;
    const ids = entryOf(this.#shared.domainIds, topologyKey, () => new Map());
    return entryOf(ids, value, () => ids.size + 1);
  }

  domains(topologyKey: string): Column {
    return this.perNodeValues(topologyKey, (node) => this.domainOf(node, topologyKey));
  }

  setNode(name: string, node: Node | undefined): void {
    const slot = this.#claimSlot(name);
    const before = this.nodes[slot];
    this.nodes[slot] = node;
    const keepsLabels = before?.metadata.labels === node?.metadata.labels;
    if (!before || !node || (!keepsLabels && zoneKeyOf(before) !== zoneKeyOf(node))) this.#order = undefined;
    if (node) {
      this.rows[slot * ROW + CPU] = this.allocatable(slot, "cpu");
      this.rows[slot * ROW + MEMORY] = this.allocatable(slot, "memory");
      this.rows[slot * ROW + PODS] = this.allocatable(slot, "pods");
    }
    this.nodesVersion = nextVersion(this.nodesVersion, slot);
    this.#changed(name, slot);
  }

  addPod(pod: Pod, nodeName: string): void {
    const slot = this.#claimSlot(nodeName);
    const info = this.infoOf(pod);
    const podsOnNode = this.podsOnNode[slot]!;
    this.podsOnNode[slot] = podsOnNode.toSpliced(podsOnNode.length, 0, info);
    this.#count(info, nodeName, slot, 1);
  }

  /** Returns the pod as it was held, if it was. */
  removePod(pod: Pod, nodeName: string): Pod | undefined {
    const slot = this.#slots.get(nodeName);
    const info = slot === undefined ? undefined : this.podsOnNode[slot]!.find((other) => isSamePod(other.pod, pod));
    if (slot === undefined || !info) return undefined;
    this.podsOnNode[slot] = this.podsOnNode[slot]!.filter((other) => other !== info);
    this.#count(info, nodeName, slot, -1);
    return info.pod;
  }

  /** For a change that alters nothing which is counted, such as becoming Ready. */
  refreshPod(before: Pod, after: Pod, nodeName: string): void {
    const slot = this.#slots.get(nodeName)!;
    const podsOnNode = this.podsOnNode[slot]!;
    let position = podsOnNode.length - 1;
    while (podsOnNode[position]!.pod !== before) position--;
    const { priority, requests, group, terms } = podsOnNode[position]!;
    this.podsOnNode[slot] = podsOnNode.with(position, { pod: after, priority, requests, group, terms });
    this.stamps[slot] = ++lastStamp;
  }

  setNominated(pod: Pod, nodeName: string, isNominated: boolean): void {
    const slot = this.#claimSlot(nodeName);
    const before = this.nominatedPods[slot]!;
    const after = before.filter((other) => !isSamePod(other.pod, pod));
    if (isNominated) after.push(this.infoOf(pod));
    this.nominatedPods[slot] = after;
    this.nominatedCount += after.length - before.length;
    this.#changed(nodeName, slot);
  }

  /** Adds to or takes from what is used of the node, and nothing else. */
  charge({ requests }: PodInfo, slot: number, sign: 1 | -1): void {
    const { rows } = this;
    const row = slot * ROW;
    rows[row + USED_CPU]! += sign * requests.cpuMilli;
    rows[row + USED_MEMORY]! += sign * requests.memoryBytes;
    rows[row + USED_PODS]! += sign;
    rows[row + SCORED_CPU]! += sign * requests.scoredCpuMilli;
    rows[row + SCORED_MEMORY]! += sign * requests.scoredMemoryBytes;
    if (!requests.others) return;
    const changed = Object.entries(requests.others).map(([name, amount]) => [
      name,
      this.used(slot, name) + sign * amount,
    ]);
    this.#usedOthers[slot] = { ...this.#usedOthers[slot], ...Object.fromEntries(changed) };
  }

  #count(info: PodInfo, nodeName: string, slot: number, sign: 1 | -1): void {
    this.charge(info, slot, sign);
    this.#tally(info.group, nodeName, slot, sign);
    for (const term of info.terms) this.#tally(term, nodeName, slot, sign);
    for (const { persistentVolumeClaim: claim } of info.pod.spec.volumes ?? NO_VOLUMES) {
      if (claim) this.#tally(`${info.group.namespace}/${claim.claimName}`, nodeName, slot, sign);
    }
    const peers = (this.#priorities.get(info.priority) ?? 0) + sign;
    if (peers > 0) this.#priorities.set(info.priority, peers);
    else this.#priorities.delete(info.priority);
    this.#changed(nodeName, slot);
  }

  #tally(what: PodGroup | AffinityTerm | string, nodeName: string, slot: number, sign: number): void {
    const count = (this.#presence.of(what).get(nodeName)?.count ?? 0) + sign;
    if (count > 0) this.#presence.set(what, nodeName, { slot, count });
    else this.#presence.delete(what, nodeName);
    this.#counter.add(what, slot, sign);
  }

  #claimSlot(nodeName: string): number {
    let slot = this.#slots.get(nodeName);
    if (slot !== undefined) return slot;
    slot = this.#freeSlots.pop() ?? this.nodes.length;
    this.#ownSlots().set(nodeName, slot);
    this.nodes[slot] = undefined;
    this.podsOnNode[slot] = NO_PODS;
    this.nominatedPods[slot] = NO_PODS;
    this.#usedOthers[slot] = undefined;
    this.nodesVersion = nextVersion(this.nodesVersion, slot);
    if (slot * ROW >= this.rows.length) {
      const { rows } = this;
      this.rows = new Float64Array(slot * 2 * ROW);
      this.rows.set(rows);
    }
    return slot;
  }

  #changed(nodeName: string, slot: number): void {
    this.version = {};
    this.stamps[slot] = ++lastStamp;
    if (this.nodes[slot] || this.podsOnNode[slot]!.length > 0 || this.nominatedPods[slot]!.length > 0) return;
    this.#ownSlots().delete(nodeName);
    this.#freeSlots.push(slot);
  }

  #ownSlots(): Map<string, number> {
    if (this.#sharesSlots) this.#slots = new Map(this.#slots);
    this.#sharesSlots = false;
    return this.#slots;
  }
}
