// What is to be done: tasks that are ready now, and timers. Both are data, so an agenda forks and hashes.
import TinyQueue from "tinyqueue";
import { entryOf } from "../support/collections.ts";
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

/** First come, first in line; a task that is waiting already keeps its place and its cause. */
export class TaskQueue {
  #line: Task[] = [];
  #head = 0;
  /** The keys of each kind that are in line. */
  readonly #waiting = new Map<string, Set<string>>();

  /** Empty, or an independent copy. */
  constructor(origin?: TaskQueue) {
    for (const task of origin?.all() ?? []) this.add(task);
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
    const keys = entryOf(this.#waiting, task.kind, () => new Set());
    if (keys.has(task.key)) return;
    keys.add(task.key);
    this.#line.push(task);
  }

  take(position: number): Task {
    const task = this.at(position);
    for (let index = this.#head + position; index > this.#head; index--) this.#line[index] = this.#line[index - 1]!;
    this.#head++;
    this.#waiting.get(task.kind)!.delete(task.key);
    if (this.#head > COMPACT_AFTER && this.#head > this.length) {
      this.#line = this.all();
      this.#head = 0;
    }
    return task;
  }
}

const soonerFirst = (a: Timer, b: Timer) => a.atMs - b.atMs || a.order - b.order;

/** At most one timer for each kind and key. */
export class Timers {
  readonly #current: Groups<string, Timer>;
  /** Replaced and cancelled timers stay here until they surface. A copy fills its own when it first needs it. */
  #heap: TinyQueue<Timer> | undefined;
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
    this.#heap?.push(timer);
  }

  cancel(kind: string, key: string): void {
    this.#current.delete(kind, key);
  }

  next(): Timer | undefined {
    this.#heap ??= new TinyQueue(this.all(), soonerFirst);
    for (let timer = this.#heap.peek(); timer; timer = this.#heap.peek()) {
      if (this.get(timer.kind, timer.key) === timer) return timer;
      this.#heap.pop();
    }
    return undefined;
  }

  kinds(): string[] {
    return [...this.#current.names()];
  }

  all(): Timer[] {
    return this.kinds().flatMap((kind) => [...this.#current.of(kind).values()]);
  }
}
