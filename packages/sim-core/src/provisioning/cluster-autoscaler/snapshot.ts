// The autoscaler's picture of the cluster for one scan, which it fills with trial nodes and placements.
// Expendable pods are not in it. Most scans run no filter, so the scheduler's view is copied only on demand.

import { holdsNode } from "../../api/pod/state.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { World } from "../../engine/world.ts";
import { schedulerCache } from "../../scheduler/cache-index.ts";
import { ClusterSnapshot } from "../../scheduler/cluster-snapshot.ts";
import type { SchedulerSettings } from "../../scheduler/config.ts";
import type { Obstacle, Rejection } from "../../scheduler/framework/filter.ts";
import { renamedNode } from "../cloud/node-group.ts";
import type { AutoscalerFlags } from "./settings.ts";
import { isExpendable } from "./taints-and-annotations.ts";

export interface Template {
  node: Node;
  /** Its DaemonSet and mirror pods. */
  pods: Pod[];
}

/** A pod that so many nodes have refused may well fit nowhere, which one sweep over all of them tells. */
const MISSES_BEFORE_SWEEP = 8;

export class ScanSnapshot {
  readonly #world: World;
  readonly #flags: AutoscalerFlags;
  readonly #scheduler: SchedulerSettings;
  readonly #removedEarly: string[] = [];
  #made: { view: ClusterSnapshot; names: string[] } | undefined;
  #nextStart = 0;

  constructor(world: World, flags: AutoscalerFlags, scheduler: SchedulerSettings) {
    this.#world = world;
    this.#flags = flags;
    this.#scheduler = scheduler;
  }

  get #view(): ClusterSnapshot {
    return (this.#made ?? this.#make()).view;
  }

  /** The real nodes, then the copies; some may have been removed since. */
  get #names(): string[] {
    return (this.#made ?? this.#make()).names;
  }

  #make() {
    const view = new ClusterSnapshot(this.#world, this.#scheduler);
    view.removePodsBelow(this.#flags["expendable-pods-priority-cutoff"]);
    const names = view.nodes().map(({ metadata }) => metadata.name);
    for (const name of this.#removedEarly) view.removeNode(name);
    this.#made = { view, names };
    return this.#made;
  }

  podsOn(nodeName: string): Pod[] {
    const isCounted = (pod: Pod) => holdsNode(pod) && !isExpendable(pod, this.#flags);
    return this.#made?.view.podsOn(nodeName) ?? this.#world.store.podsOn(nodeName).filter(isCounted);
  }

  /** Where this is the same object, `podsOn` gives the same pods. */
  versionOfPodsOn(nodeName: string): object {
    return this.#made?.view.versionOfPodsOn(nodeName) ?? this.#world.index(schedulerCache).podsOn(nodeName);
  }

  /** Gives the name of the copy. */
  addCopyOf({ node, pods }: Template): string {
    // No real node has a + in its name, so a copy never takes the place of one.
    const name = `${node.metadata.name}+${this.#names.length}`;
    this.#view.addNode(renamedNode(node, name), pods);
    this.#names.push(name);
    return name;
  }

  /** Takes the place of the node of that name, with no pods. */
  replaceWithEmpty(node: Node): void {
    const { name } = node.metadata;
    for (const pod of this.#view.podsOn(name)) this.#view.removePod(pod, name);
    this.#view.addNode(node);
  }

  removeNode(name: string): void {
    if (this.#made) this.#view.removeNode(name);
    else this.#removedEarly.push(name);
  }

  rejectionOf(pod: Pod, nodeName: string): Rejection | undefined {
    return this.#view.filter(pod, nodeName);
  }

  obstaclesTo(pod: Pod, nodeName: string): Obstacle[] {
    return this.#view.obstacles(pod, nodeName);
  }

  /** Without asking whether it fits. */
  place(pod: Pod, nodeName: string): string {
    this.#view.addPod(pod, nodeName);
    return nodeName;
  }

  /** On the first uncordoned node that passes, going round from the one after the last that was found. */
  placeAmong(pod: Pod, names: readonly string[], accepts?: (nodeName: string) => boolean): string | undefined {
    const view = this.#view;
    for (let visited = 0; visited < names.length; visited++) {
      if (visited === MISSES_BEFORE_SWEEP && names === this.#names && view.fitsNowhere(pod)) break;
      const position = (this.#nextStart + visited) % names.length;
      const name = names[position]!;
      const node = accepts?.(name) === false ? undefined : view.node(name);
      if (!node || node.spec.unschedulable || view.filter(pod, name)) continue;
      this.#nextStart = position + 1;
      return this.place(pod, name);
    }
    return undefined;
  }

  placeAnywhere(pod: Pod, accepts?: (nodeName: string) => boolean): string | undefined {
    return this.placeAmong(pod, this.#names, accepts);
  }

  /** Runs `act`, then takes back what it did, unless its result is one to keep. */
  tentatively<Result>(act: () => Result, keeps?: (result: Result) => boolean): Result {
    const [checkpoint, nameCount] = [this.#view.checkpoint(), this.#names.length];
    const result = act();
    if (!keeps?.(result)) {
      this.#view.rollBack(checkpoint);
      this.#names.length = nameCount;
    }
    return result;
  }
}
