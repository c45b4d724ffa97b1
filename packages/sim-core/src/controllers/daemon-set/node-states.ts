// The state of every node for each DaemonSet, worked out again only for the nodes that have changed. A rollout
// takes several reconciles for each node, so looking at all nodes in each would be quadratic.

import { nodeRef, type Ref, refOf } from "../../api/ref.ts";
import type { Node } from "../../api/shapes/node.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { DaemonSet } from "../../api/shapes/workloads.ts";
import type { Change, Index } from "../../engine/component.ts";
import { childrenKey } from "../../engine/state/footprint.ts";
import { ForkableMap } from "../../engine/state/forkable-map.ts";
import type { World } from "../../engine/world.ts";
import { NEVER } from "../owned/availability.ts";
import { ownerOfKind } from "../owned/watching.ts";
import { type Mark, type NodeState, stateOf } from "./node-state.ts";
import { targetNodeOf } from "./placement.ts";

export class NodeStates {
  readonly set: DaemonSet;
  readonly revision: string;
  /** The lists are replaced, never changed. */
  readonly #pods: ForkableMap<string, readonly Pod[]>;
  readonly #states: ForkableMap<string, NodeState>;
  /** Sorted by name, so that the choices on offer do not depend on the order of past changes. */
  readonly #marked = new Map<Mark, string[]>();
  /** The lists that no fork shares. */
  readonly #ownMarks = new Set<Mark>();
  readonly #stale: Set<string>;
  /** Nodes whose state changes with time alone. */
  readonly #ripening: Map<string, number>;

  /** With no node yet, or an independent copy. */
  constructor(set: DaemonSet, revision: string, origin?: NodeStates) {
    this.set = set;
    this.revision = revision;
    this.#pods = origin ? origin.#pods.fork() : new ForkableMap();
    this.#states = origin ? origin.#states.fork() : new ForkableMap();
    this.#stale = new Set(origin ? origin.#stale : []);
    this.#ripening = new Map(origin ? origin.#ripening : []);
    if (!origin) return;
    this.#marked = new Map(origin.#marked);
    origin.#ownMarks.clear();
  }

  static census({ store }: World, set: DaemonSet, revision: string): NodeStates {
    const states = new NodeStates(set, revision);
    const nodeNames = store.list("Node").map(({ metadata }) => metadata.name);
    for (const nodeName of nodeNames.sort()) states.touch(nodeName);
    for (const pod of store.childrenOf<Pod>(refOf(set), "Pod")) states.add(pod);
    return states;
  }

  add(pod: Pod): void {
    const nodeName = targetNodeOf(pod);
    if (nodeName === undefined) return;
    this.#pods.set(nodeName, [...(this.#pods.get(nodeName) ?? []), pod]);
    this.touch(nodeName);
  }

  remove(pod: Pod): void {
    const nodeName = targetNodeOf(pod);
    if (nodeName === undefined) return;
    this.#pods.set(nodeName, this.#pods.get(nodeName)?.filter((other) => other !== pod) ?? []);
    this.touch(nodeName);
  }

  /** The pod keeps its place, so that a census lists a node's pods as a fresh one would. */
  replace(before: Pod, after: Pod): void {
    const nodeName = targetNodeOf(before);
    if (nodeName === undefined || nodeName !== targetNodeOf(after)) {
      this.remove(before);
      this.add(after);
      return;
    }
    this.#pods.set(
      nodeName,
      this.#pods.get(nodeName)!.map((other) => (other === before ? after : other)),
    );
    this.touch(nodeName);
  }

  touch(nodeName: string): void {
    this.#stale.add(nodeName);
  }

  refresh(world: World): void {
    for (const [nodeName, atMs] of this.#ripening) if (atMs <= world.nowMs) this.touch(nodeName);
    for (const nodeName of this.#stale) {
      const node = world.store.get<Node>(nodeRef(nodeName));
      const state = stateOf(world, this.set, this.revision, node, this.#pods.get(nodeName) ?? []);
      const earlier = this.#states.get(nodeName)?.marks ?? [];
      for (const mark of earlier) if (!state.marks.includes(mark)) this.#toggle(mark, nodeName);
      for (const mark of state.marks) if (!earlier.includes(mark)) this.#toggle(mark, nodeName);
      this.#states.set(nodeName, state);
      if (state.changesAtMs === NEVER) this.#ripening.delete(nodeName);
      else this.#ripening.set(nodeName, state.changesAtMs);
    }
    this.#stale.clear();
  }

  count(mark: Mark): number {
    return this.#marked.get(mark)?.length ?? 0;
  }

  nodes(mark: Mark): string[] {
    return this.#marked.get(mark)?.slice() ?? [];
  }

  stateOf(nodeName: string): NodeState {
    return this.#states.get(nodeName)!;
  }

  get changesAtMs(): number {
    return [...this.#ripening.values()].reduce((a, b) => Math.min(a, b), NEVER);
  }

  #toggle(mark: Mark, nodeName: string): void {
    if (!this.#ownMarks.has(mark)) this.#marked.set(mark, this.nodes(mark));
    this.#ownMarks.add(mark);
    const names = this.#marked.get(mark)!;
    let [low, high] = [0, names.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (names[middle]! < nodeName) low = middle + 1;
      else high = middle;
    }
    if (names[low] === nodeName) names.splice(low, 1);
    else names.splice(low, 0, nodeName);
  }
}

const nodeStates: Index<Map<Ref | undefined, NodeStates>> = {
  declaresReads: true,
  build: () => new Map(),
  fork: (all) => new Map([...all].map(([ref, states]) => [ref, new NodeStates(states.set, states.revision, states)])),
  watches: {
    Pod({ before, after }: Change<Pod>, all) {
      const left = all.get(ownerOfKind(before, "DaemonSet"));
      const joined = all.get(ownerOfKind(after, "DaemonSet"));
      if (left === joined) left?.replace(before!, after!);
      else {
        left?.remove(before!);
        joined?.add(after!);
      }
    },
    Node({ object }: Change<Node>, all) {
      for (const states of all.values()) states.touch(object.metadata.name);
    },
    DaemonSet({ ref, before, after }: Change<DaemonSet>, all) {
      if (before?.spec !== after?.spec) all.delete(ref);
    },
  },
};

/** Up to date as of this call. */
export function nodeStatesOf(world: World, set: DaemonSet, revision: string): NodeStates {
  const ref = refOf(set);
  world.footprint?.reads.add("Node").add(childrenKey(ref));
  const all = world.index(nodeStates);
  if (all.get(ref)?.revision !== revision) all.set(ref, NodeStates.census(world, set, revision));
  const states = all.get(ref)!;
  states.refresh(world);
  return states;
}
