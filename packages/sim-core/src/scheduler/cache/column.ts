import type { Node } from "../../api/shapes/node.ts";

/** A state of all nodes, and how it came from the one before. */
export interface NodesVersion {
  readonly changedSlot: number;
  readonly previous: NodesVersion | undefined;
  readonly depth: number;
}

/** Older versions are let go, and a column that is further behind looks at every node. */
const LONGEST_HISTORY = 64;

export function nextVersion(previous: NodesVersion | undefined, changedSlot: number): NodesVersion {
  return previous && previous.depth < LONGEST_HISTORY
    ? { changedSlot, previous, depth: previous.depth + 1 }
    : { changedSlot, previous: undefined, depth: 0 };
}

/**
 * A number for each node that depends on that node alone, such as its zone or whether a selector allows it.
 * It checks itself against the nodes that it is asked about, so all forks of a cluster share one.
 */
export class Column {
  /** By slot; 0 for an empty one. The array is replaced, never changed. */
  values = new Int32Array(0);
  largest = 0;
  readonly #compute: (node: Node) => number;
  readonly #computedFor: (Node | undefined)[] = [];
  #version: NodesVersion | undefined;
  #distinct: number[] | undefined;
  #zeros = 0;

  constructor(compute: (node: Node) => number) {
    this.#compute = compute;
  }

  /** The different values other than 0. */
  get distinct(): readonly number[] {
    this.#distinct ??= [...new Set(this.values)].filter((value) => value !== 0);
    return this.#distinct;
  }

  /** Whether some node has the value 0. */
  get hasZero(): boolean {
    return this.#zeros > 0;
  }

  refresh(nodes: readonly (Node | undefined)[], version: NodesVersion): this {
    if (version === this.#version) return this;
    const { values: before } = this;
    const slots = this.#slotsChangedIn(version);
    if (nodes.length > before.length) {
      this.values = new Int32Array(nodes.length);
      this.values.set(before);
    }
    if (slots) for (const slot of slots) this.#update(slot, nodes[slot], before);
    else for (let slot = 0; slot < this.values.length; slot++) this.#update(slot, nodes[slot], before);
    this.#version = version;
    if (this.values !== before) this.#summarize();
    return this;
  }

  /** Undefined when that version does not follow from the one that was last seen. */
  #slotsChangedIn(version: NodesVersion): number[] | undefined {
    const slots: number[] = [];
    for (let step = version; step.previous; step = step.previous) {
      slots.push(step.changedSlot);
      if (step.previous === this.#version) return slots;
    }
    return undefined;
  }

  #update(slot: number, node: Node | undefined, shared: Int32Array): void {
    const known = this.#computedFor[slot];
    if (node === known) return;
    const value = node ? this.#compute(node) : 0;
    this.#computedFor[slot] = node;
    if (known && this.values[slot] === 0) this.#zeros--;
    if (node && value === 0) this.#zeros++;
    if (value === this.values[slot]) return;
    if (this.values === shared) this.values = shared.slice();
    this.values[slot] = value;
  }

  #summarize(): void {
    const { values } = this;
    let largest = 0;
    for (let slot = 0; slot < values.length; slot++) largest = Math.max(largest, values[slot]!);
    this.largest = largest;
    this.#distinct = undefined;
  }
}
