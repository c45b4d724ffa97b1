import TinyQueue from "tinyqueue";

const COMPACT_AFTER = 1024;

/** A priority queue for items that mostly arrive in order: those pass by the heap. */
export class PriorityQueue<Item> {
  readonly #order: (a: Item, b: Item) => number;
  readonly #outOfOrder: TinyQueue<Item>;
  #inOrder: Item[];
  #head = 0;

  /** Empty, or an independent copy. */
  constructor(order: (a: Item, b: Item) => number, origin?: PriorityQueue<Item>) {
    this.#order = order;
    this.#outOfOrder = new TinyQueue(origin ? origin.#outOfOrder.data.slice() : [], order);
    this.#inOrder = origin ? origin.#inOrder.slice(origin.#head) : [];
  }

  push(item: Item): void {
    const items = this.#inOrder;
    if (this.#head === items.length || this.#order(items[items.length - 1]!, item) <= 0) items.push(item);
    else this.#outOfOrder.push(item);
  }

  peek(): Item | undefined {
    return this.#isHeapFirst() ? this.#outOfOrder.peek() : this.#inOrder[this.#head];
  }

  pop(): Item | undefined {
    if (this.#isHeapFirst()) return this.#outOfOrder.pop();
    const item = this.#inOrder[this.#head++];
    if (this.#head > COMPACT_AFTER && this.#head * 2 > this.#inOrder.length) {
      this.#inOrder = this.#inOrder.slice(this.#head);
      this.#head = 0;
    }
    return item;
  }

  #isHeapFirst(): boolean {
    if (this.#head === this.#inOrder.length) return true;
    return this.#outOfOrder.length > 0 && this.#order(this.#outOfOrder.peek()!, this.#inOrder[this.#head]!) < 0;
  }
}
