import type { Node } from "../../objects/shapes/node.ts";

/**
 * A number for each node that depends on that node alone, such as its zone or whether a selector allows it.
 * It checks itself against the nodes that it is asked about, so all forks of a cluster share one.
 */
export class Column {
  /** By slot; 0 for an empty one. */
  values = new Int32Array(0);
  largest = 0;
  /** Whether some node has the value 0. */
  hasZero = false;
  readonly #compute: (node: Node) => number;
  readonly #computedFor: (Node | undefined)[] = [];
  #version: object | undefined;
  #distinct: number | undefined;

  constructor(compute: (node: Node) => number) {
    this.#compute = compute;
  }

  /** How many different values other than 0 there are. */
  get distinct(): number {
    this.#distinct ??= new Set(this.values).add(0).size - 1;
    return this.#distinct;
  }

  refresh(nodes: readonly (Node | undefined)[], version: object): this {
    if (version === this.#version) return this;
    const values = new Int32Array(nodes.length);
    this.largest = 0;
    this.hasZero = false;
    this.#computedFor.length = nodes.length;
    for (let slot = 0; slot < nodes.length; slot++) {
      const node = nodes[slot];
      if (node) values[slot] = node === this.#computedFor[slot] ? this.values[slot]! : this.#compute(node);
      this.#computedFor[slot] = node;
      this.largest = Math.max(this.largest, values[slot]!);
      this.hasZero ||= node !== undefined && values[slot] === 0;
    }
    this.values = values;
    this.#version = version;
    this.#distinct = undefined;
    return this;
  }
}
