// A private copy of the scheduler's view, in which autoscalers try out nodes and placements.

import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { World } from "../engine/world.ts";
import { SchedulerCache } from "./cache/scheduler-cache.ts";
import { schedulerCache } from "./cache-index.ts";
import type { SchedulerSettings } from "./config.ts";
import { CycleState } from "./framework/cycle-state.ts";
import type { Obstacle, Rejection } from "./framework/filter.ts";
import { CONSULTED_KINDS } from "./plugins/default-plugins.ts";
import { type Profiles, profileFor, profilesOf } from "./profile.ts";

/** Filters only: no scores, no preemption, and a nominated pod holds nothing until it is added. */
export class ClusterSnapshot {
  readonly #world: World;
  readonly #cache: SchedulerCache;
  readonly #profiles: Profiles;
  readonly #undo: (() => void)[] = [];
  #last: { state: CycleState; version: object } | undefined;

  constructor(world: World, settings: SchedulerSettings) {
    for (const kind of ["Node", "Pod", "Namespace"]) world.footprint?.reads.add(kind);
    this.#world = world;
    this.#cache = new SchedulerCache(world.index(schedulerCache));
    this.#profiles = profilesOf(settings, world.features);
  }

  node(name: string): Node | undefined {
    const slot = this.#cache.slotOf(name);
    return slot === undefined ? undefined : this.#cache.nodes[slot];
  }

  nodes(): Node[] {
    return Array.from(this.#cache.order, (slot) => this.#cache.nodes[slot]!);
  }

  /** The pods that take up room there. One that was added keeps the `spec.nodeName` that it came with. */
  podsOn(nodeName: string): Pod[] {
    return this.#cache.podsOn(nodeName).map(({ pod }) => pod);
  }

  /** The same object, here and in the scheduler's cache, for as long as the node's pods stay as they are. */
  versionOfPodsOn(nodeName: string): object {
    return this.#cache.podsOn(nodeName);
  }

  removePodsBelow(priority: number): void {
    for (const pod of this.#cache.podsBelow(priority)) this.removePod(pod);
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
    this.#cache.addPod(pod, nodeName);
    this.#undo.push(() => this.#cache.removePod(pod, nodeName));
  }

  removePod(pod: Pod, nodeName = pod.spec.nodeName): void {
    const removed = nodeName === undefined ? undefined : this.#cache.removePod(pod, nodeName);
    if (removed) this.#undo.push(() => this.#cache.addPod(removed, nodeName!));
  }

  /** Why the pod cannot go there, if it cannot. Its own `spec.nodeName` is ignored. */
  filter(pod: Pod, nodeName: string): Rejection | undefined {
    const state = this.#fittingOf(pod);
    return state.preFilterRejection ?? state.checkAsIs(this.#slotOf(nodeName));
  }

  /** Far quicker than asking each node. */
  fitsNowhere(pod: Pod): boolean {
    const state = this.#fittingOf(pod);
    const slots = this.#cache.order.slice();
    return state.preFilterRejection !== undefined || state.filterBatchAsIs(slots, 0, slots.length) === 0;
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
    this.#cache.setNode(name, node);
    this.#undo.push(() => this.#cache.setNode(name, before));
  }

  #slotOf(nodeName: string): number {
    const slot = this.#cache.slotOf(nodeName);
    if (slot === undefined) throw new Error(`the snapshot has no node ${nodeName}`);
    return slot;
  }

  #fittingOf(pod: Pod): CycleState {
    const { version } = this.#cache;
    if (this.#last?.state.context.pod === pod && this.#last.version === version) return this.#last.state;
    const profile = profileFor(pod, this.#profiles) ?? [...this.#profiles.values()][0]!;
    const state = new CycleState(pod, profile, this.#cache, this.#world.store);
    const { footprint } = this.#world;
    if (footprint) for (const kind of pod.spec.volumes ? CONSULTED_KINDS : []) footprint.reads.add(kind);
    this.#last = { state, version };
    return this.#last.state;
  }
}
