// A private copy of the scheduler's view, in which autoscalers try out nodes and placements.

import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { World } from "../engine/world.ts";
import { Cluster } from "./cluster/cluster.ts";
import { clusterIndex, STORAGE_KINDS } from "./cluster/cluster-index.ts";
import type { SchedulerSettings } from "./config.ts";
import { Fitting } from "./fitting.ts";
import type { Obstacle, Rejection } from "./plugin.ts";
import { type Profiles, profileFor, profilesOf } from "./profile.ts";

/** Filters only: no scores, no preemption, and a nominated pod holds nothing until it is added. */
export class Trial {
  readonly #world: World;
  readonly #cluster: Cluster;
  readonly #profiles: Profiles;
  readonly #undo: (() => void)[] = [];
  #last: { fitting: Fitting; version: object } | undefined;

  constructor(world: World, settings: SchedulerSettings) {
    for (const kind of ["Node", "Pod", "Namespace"]) world.footprint?.reads.add(kind);
    this.#world = world;
    this.#cluster = new Cluster(world.index(clusterIndex));
    this.#profiles = profilesOf(settings);
  }

  node(name: string): Node | undefined {
    const slot = this.#cluster.slotOf(name);
    return slot === undefined ? undefined : this.#cluster.nodes[slot];
  }

  nodes(): Node[] {
    return Array.from(this.#cluster.order, (slot) => this.#cluster.nodes[slot]!);
  }

  /** The pods that take up room there. One that was added keeps the `spec.nodeName` that it came with. */
  podsOn(nodeName: string): Pod[] {
    const slot = this.#cluster.slotOf(nodeName);
    return slot === undefined ? [] : this.#cluster.residents[slot]!.map(({ pod }) => pod);
  }

  /** Replaces a node of the same name, and keeps its pods. */
  addNode(node: Node, pods: readonly Pod[] = []): void {
    this.#setNode(node.metadata.name, node);
    for (const pod of pods) this.addPod(pod, node.metadata.name);
  }

  /** Its pods go with it. */
  removeNode(name: string): void {
    for (const pod of this.podsOn(name)) this.removePod(pod, name);
    this.#setNode(name, undefined);
  }

  /** Without asking whether it fits. */
  addPod(pod: Pod, nodeName: string): void {
    this.#cluster.addPod(pod, nodeName);
    this.#undo.push(() => this.#cluster.removePod(pod, nodeName));
  }

  removePod(pod: Pod, nodeName = pod.spec.nodeName): void {
    const removed = nodeName === undefined ? undefined : this.#cluster.removePod(pod, nodeName);
    if (removed) this.#undo.push(() => this.#cluster.addPod(removed, nodeName!));
  }

  /** Why the pod cannot go there, if it cannot. Its own `spec.nodeName` is ignored. */
  filter(pod: Pod, nodeName: string): Rejection | undefined {
    const fitting = this.#fittingOf(pod);
    return fitting.veto ?? fitting.checkAsIs(this.#slotOf(nodeName));
  }

  /** Every rule that keeps the pod off that node, in words. */
  obstacles(pod: Pod, nodeName: string): Obstacle[] {
    return this.#fittingOf(pod).obstaclesAsIs(this.#slotOf(nodeName));
  }

  /** Costs nothing, and need not be released. */
  checkpoint(): number {
    return this.#undo.length;
  }

  rollBack(checkpoint: number): void {
    while (this.#undo.length > checkpoint) this.#undo.pop()!();
  }

  #setNode(name: string, node: Node | undefined): void {
    const before = this.node(name);
    this.#cluster.setNode(name, node);
    this.#undo.push(() => this.#cluster.setNode(name, before));
  }

  #slotOf(nodeName: string): number {
    const slot = this.#cluster.slotOf(nodeName);
    if (slot === undefined) throw new Error(`the trial has no node ${nodeName}`);
    return slot;
  }

  #fittingOf(pod: Pod): Fitting {
    const { version } = this.#cluster;
    if (this.#last?.fitting.subject.pod === pod && this.#last.version === version) return this.#last.fitting;
    if (pod.spec.volumes) for (const kind of STORAGE_KINDS) this.#world.footprint?.reads.add(kind);
    const profile = profileFor(pod, this.#profiles) ?? [...this.#profiles.values()][0]!;
    this.#last = { fitting: new Fitting(pod, profile, this.#cluster, this.#world.store), version };
    return this.#last.fitting;
  }
}
