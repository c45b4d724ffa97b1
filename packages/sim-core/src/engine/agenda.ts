// What is to be done: tasks that are ready now, and timers. Both are data, so an agenda forks and hashes.
import TinyQueue from "tinyqueue";
import { sortedInPlace } from "../support/collections.ts";
import type { EventId } from "./event-log.ts";
import { Groups } from "./state/groups.ts";

/** One call of a component's `step`. */
export interface Task {
  /** The component's name. */
  kind: string;
  key: string;
  cause: EventId | undefined;
}

export interface Timer extends Task {
  atMs: number;
  /** Timers of one instant fire in the order in which they were set. */
  order: number;
}

const COMPACT_AFTER = 1024;
/** Up to this length, looking along the line is quicker than keeping track of who is in it. */
const SHORT_LINE = 8;

/** First come, first in line; a task that is waiting already keeps its place and its cause. */
export class TaskQueue {
  #line: Task[];
  #head = 0;
  /** The keys of each kind that has been looked for since the line grew long, until it is empty. */
  #waiting: Map<string, Set<string>> | undefined;

  /** Empty, or an independent copy. */
  constructor(origin?: TaskQueue) {
    this.#line = origin?.all() ?? [];
  }

  get length(): number {
    return this.#line.length - this.#head;
  }

  at(position: number): Task {
    return this.#line[this.#head + position]!;
  }

  all(): Task[] {
    return this.#line.slice(this.#head);
  }

  add(task: Task): void {
    if (!this.#has(task)) this.addNew(task);
  }

  /** For a task that is known not to be waiting. */
  addNew(task: Task): void {
    this.#waiting?.get(task.kind)?.add(task.key);
    this.#line.push(task);
  }

  take(position: number): Task {
    const task = this.at(position);
    for (let index = this.#head + position; index > this.#head; index--) this.#line[index] = this.#line[index - 1]!;
    this.#head++;
    if (this.length === 0) this.#waiting = undefined;
    this.#waiting?.get(task.kind)?.delete(task.key);
    if (this.#head > COMPACT_AFTER && this.#head > this.length) {
      this.#line = this.all();
      this.#head = 0;
    }
    return task;
  }

  #has({ kind, key }: Task): boolean {
    if (this.length > SHORT_LINE) return (this.#waiting?.get(kind) ?? this.#keysOf(kind)).has(key);
    for (let index = this.#head; index < this.#line.length; index++) {
      if (this.#line[index]!.kind === kind && this.#line[index]!.key === key) return true;
    }
    return false;
  }

  #keysOf(kind: string): Set<string> {
    const keys = new Set<string>();
    for (const task of this.all()) if (task.kind === kind) keys.add(task.key);
    this.#waiting ??= new Map();
    this.#waiting.set(kind, keys);
    return keys;
  }
}

/** Timers of one instant that were set in a row, as those of pods that are bound together are. */
interface Batch {
  atMs: number;
  order: number;
  timers: Timer[];
  /** Those before it have fired, or have been replaced or cancelled. */
  first: number;
}

const soonerFirst = (a: Timer | Batch, b: Timer | Batch) => a.atMs - b.atMs || a.order - b.order;

/** At most one timer for each kind and key. */
export class Timers {
  readonly #current: Groups<string, Timer>;
  /** Replaced and cancelled timers stay here until they surface. A copy fills its own when it first needs it. */
  #heap: TinyQueue<Batch> | undefined;
  #latest: Batch | undefined;
  #everSet: number;

  /** Empty, or an independent copy. */
  constructor(origin?: Timers) {
    this.#current = new Groups(origin ? origin.#current : undefined);
    this.#everSet = origin ? origin.#everSet : 0;
  }

  get(kind: string, key: string): Timer | undefined {
    return this.#current.get(kind, key);
  }

  set({ kind, key, cause }: Task, atMs: number): void {
    if (this.get(kind, key)?.atMs === atMs) return;
    const timer = { kind, key, cause, atMs, order: this.#everSet++ };
    this.#current.set(kind, key, timer);
    if (this.#heap) this.#batch(timer, this.#heap);
  }

  cancel(kind: string, key: string): void {
    this.#current.delete(kind, key);
  }

  next(): Timer | undefined {
    const heap = this.#heap ?? this.#fillHeap();
    for (let batch = heap.peek(); batch; batch = heap.peek()) {
      for (; batch.first < batch.timers.length; batch.first++) {
        const timer = batch.timers[batch.first]!;
        if (this.get(timer.kind, timer.key) === timer) return timer;
      }
      if (heap.pop() === this.#latest) this.#latest = undefined;
    }
    return undefined;
  }

  kinds(): string[] {
    return [...this.#current.names()];
  }

  all(): Timer[] {
    const timers: Timer[] = [];
    for (const kind of this.#current.names()) for (const timer of this.#current.of(kind).values()) timers.push(timer);
    return timers;
  }

  #fillHeap(): TinyQueue<Batch> {
    const heap = new TinyQueue<Batch>([], soonerFirst);
    for (const timer of sortedInPlace(this.all(), soonerFirst)) this.#batch(timer, heap);
    this.#heap = heap;
    return heap;
  }

  #batch(timer: Timer, heap: TinyQueue<Batch>): void {
    if (this.#latest?.atMs === timer.atMs) this.#latest.timers.push(timer);
    else {
      this.#latest = { atMs: timer.atMs, order: timer.order, timers: [timer], first: 0 };
      heap.push(this.#latest);
    }
  }
}
