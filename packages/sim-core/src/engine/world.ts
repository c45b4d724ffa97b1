// The whole state of a simulated cluster, and the one way in which it moves: a step at a time.

import type { WithDetail } from "../api/events.ts";
import type { Features } from "../api/features.ts";
import { controllerOf, kindOfRef, type Ref, refOf } from "../api/ref.ts";
import type { KubeObject, Timestamp } from "../api/shapes/meta.ts";
import { deepFreeze } from "../support/json.ts";
import { memoByIdentity } from "../support/memo.ts";
import { type Task, TaskQueue, Timers } from "./agenda.ts";
import { OutOfBudget } from "./budget.ts";
import type { ChoiceKind, Chooser } from "./choices/chooser.ts";
import type { Change, IndexIn, Watches } from "./component-shape.ts";
import { type EventId, EventLog, type Report } from "./event-log.ts";
import { type Footprint, taskKey } from "./state/footprint.ts";
import { Groups } from "./state/groups.ts";
import { Store, type StoreReader } from "./state/store.ts";
import type { WatcherSet, Wiring } from "./wiring.ts";

type Index<Value> = IndexIn<World, Value>;

/** A `Table` of any row type. */
interface AnyTable {
  readonly name: string;
  readonly options: { followsObject?: boolean; fingerprint?: false | ((rows: never) => unknown) };
  delete(world: World, key: string): void;
}

interface BuiltIndex {
  index: Index<unknown>;
  value: unknown;
  watchers: ReadonlyMap<string, Watches<unknown>[string]>;
}

const watchersOfIndex = memoByIdentity(({ watches }: Index<unknown>) => new Map(Object.entries(watches)));

const MOST_IMMEDIATE_STEPS = 10_000_000;

export class World {
  readonly wiring: Wiring<World>;
  readonly log: EventLog;
  readonly ready: TaskQueue;
  readonly timers: Timers;
  /** Reached through `Table`. */
  readonly tables: Groups<AnyTable, unknown>;
  chooser: Chooser;
  nowMs: number;
  /** What the current step's effects are put down to. Set it to an event's id before acting on that event. */
  cause: EventId | undefined;
  readonly #store: Store;
  readonly #immediate = new TaskQueue();
  readonly #indexes: BuiltIndex[] = [];
  #watchers: WatcherSet<World>;
  #uidsGiven: number;
  #notifying = false;
  #isLoading = false;

  constructor(wiring: Wiring<World>, chooser: Chooser, origin?: World) {
    this.wiring = wiring;
    this.chooser = chooser;
    this.log = origin?.log.fork() ?? new EventLog();
    this.ready = new TaskQueue(origin?.ready);
    this.timers = new Timers(origin?.timers);
    this.tables = new Groups(origin?.tables);
    this.nowMs = origin?.nowMs ?? 0;
    this.#store = new Store(origin ? origin.#store : undefined);
    this.#watchers = origin ? origin.#watchers : wiring.initialWatchers;
    this.#uidsGiven = origin ? origin.#uidsGiven : 0;
    for (const { index, value, watchers } of origin ? origin.#indexes : []) {
      if (index.fork) this.#indexes.push({ index, value: index.fork(value), watchers });
    }
  }

  /** An independent copy. Call it between steps. */
  fork(chooser: Chooser): World {
    return new World(this.wiring, chooser, this);
  }

  get features(): Features {
    return this.wiring.features;
  }

  get store(): StoreReader {
    return this.#store;
  }

  /** Set during a search only. The store, tables and timers fill it in by themselves. */
  get footprint(): Footprint | undefined {
    return this.#store.footprint;
  }

  set footprint(footprint: Footprint | undefined) {
    this.#store.footprint = footprint;
  }

  /** For reads and writes whose order cannot matter, or that the caller declares more finely itself. */
  withoutFootprint<Result>(act: () => Result): Result {
    const { footprint } = this;
    this.footprint = undefined;
    const result = act();
    this.footprint = footprint;
    return result;
  }

  /** True while watchers are shown the objects that are already there. */
  get isLoading(): boolean {
    return this.#isLoading;
  }

  get timestamp(): Timestamp {
    return this.wiring.calendar.timestampOf(this.nowMs);
  }

  nextUid(): string {
    return `uid-${++this.#uidsGiven}`;
  }

  /** Puts in the objects that are already there, then shows each to the watchers and starts the components. */
  load(objects: readonly KubeObject[]): void {
    const changes = objects.map((object) => this.#replace(object.kind, refOf(object), deepFreeze(object)));
    this.#isLoading = true;
    for (const change of changes) this.#notify(change.object.kind, change);
    this.#isLoading = false;
    for (const component of this.wiring.components) component.start?.(this);
    this.#runImmediateTasks();
  }

  /** Stores an object without admission: for status, bindings and other subresources. See `api.ts` for the rest. */
  write<T extends KubeObject>(object: T, ref: Ref = refOf(object)): T {
    const { kind } = object;
    this.#notify(kind, this.#replace(kind, ref, deepFreeze(object)));
    return object;
  }

  /** Takes an object out at once, with no grace period. */
  erase(ref: Ref): void {
    if (!this.#store.get(ref)) return;
    const kind = kindOfRef(ref);
    this.#notify(kind, this.#replace(kind, ref, undefined));
    for (const table of this.tables.names()) if (table.options.followsObject) table.delete(this, ref);
  }

  index<Value>(index: Index<Value>): Value {
    if (this.footprint && !index.declaresReads) for (const kind in index.watches) this.footprint.reads.add(kind);
    const indexes = this.#indexes;
    for (let at = 0; at < indexes.length; at++) if (indexes[at]!.index === index) return indexes[at]!.value as Value;
    return this.#build(index as Index<unknown>) as Value;
  }

  report<Reason extends Report["reason"]>(report: Report & { reason: Reason } & WithDetail<NoInfer<Reason>>): EventId {
    const event = this.log.append(report, this.nowMs, report.cause ?? this.cause);
    for (const listener of this.wiring.listeners) listener.onEvent!(event, this);
    return event.id;
  }

  /** One of the options, which must not be none. */
  choose<Option>(kind: ChoiceKind, subject: string, options: readonly Option[], label: (option: Option) => string) {
    const count = options.length;
    return options[count > 1 ? this.chooser.choose({ kind, subject, count, label: (at) => label(options[at]!) }) : 0]!;
  }

  wake(kind: string, key: string): void {
    this.footprint?.writes.add(taskKey(kind, key));
    this.#queueOf(kind).add({ kind, key, cause: this.cause });
  }

  /** Replaces the timer of that kind and key. A time that has come wakes the task now. */
  wakeAt(kind: string, key: string, atMs: number): void {
    if (!Number.isInteger(atMs)) throw new Error(`${kind} asked to be woken at ${atMs} ms`);
    this.footprint?.overwrite(taskKey(kind, key));
    if (atMs > this.nowMs) this.timers.set({ kind, key, cause: this.cause }, atMs);
    else {
      this.timers.cancel(kind, key);
      this.wake(kind, key);
    }
  }

  cancelTimer(kind: string, key: string): void {
    if (this.timerOf(kind, key) === undefined) return;
    this.footprint?.overwrite(taskKey(kind, key));
    this.timers.cancel(kind, key);
  }

  /** When the timer of that kind and key is due, if there is one. */
  timerOf(kind: string, key: string): number | undefined {
    this.footprint?.reads.add(taskKey(kind, key));
    return this.timers.get(kind, key)?.atMs;
  }

  /** Runs the ready task that the chooser picks, and returns it. */
  step(): Task {
    const count = this.ready.length;
    const task = this.ready.take(count > 1 ? this.#race(count) : 0);
    this.#run(task);
    this.#runImmediateTasks();
    return task;
  }

  /** Does something from outside, between steps, as if it were one. */
  act(action: () => void): void {
    action();
    this.#runImmediateTasks();
  }

  /** Moves the clock on, no further than the next timer, and makes the timers of that instant ready. */
  advanceTo(atMs: number): void {
    if (atMs > this.nowMs) for (const component of this.wiring.instantEnders) component.endInstant!(this);
    this.nowMs = atMs;
    for (let timer = this.timers.next(); timer?.atMs === atMs; timer = this.timers.next()) {
      this.timers.cancel(timer.kind, timer.key);
      this.#queueOf(timer.kind).add(timer);
    }
    this.#runImmediateTasks();
  }

  #race(count: number): number {
    const label = (position: number) => describeTask(this.ready.at(position));
    return this.chooser.choose({ kind: "race", subject: "next", count, label });
  }

  #build(index: Index<unknown>): unknown {
    const value = this.withoutFootprint(() => index.build(this));
    this.#indexes.push({ index, value, watchers: watchersOfIndex(index) });
    return value;
  }

  #queueOf(kind: string): TaskQueue {
    return this.wiring.component(kind).immediate ? this.#immediate : this.ready;
  }

  #run({ kind, key, cause }: Task): void {
    if (this.wiring.budget.used() >= 1) throw new OutOfBudget();
    this.cause = cause;
    this.footprint?.reads.add(taskKey(kind, key));
    this.wiring.component(kind).step!(key, this);
  }

  #runImmediateTasks(): void {
    for (let steps = 0; this.#immediate.length > 0; steps++) {
      const task = this.#immediate.take(0);
      if (steps > MOST_IMMEDIATE_STEPS) throw new Error(`${describeTask(task)} keeps waking itself`);
      this.#run(task);
    }
  }

  #replace(kind: string, ref: Ref, after: KubeObject | undefined): Change<KubeObject> {
    if (this.#notifying) throw new Error(`a watcher wrote ${ref}`);
    const before = this.#store.replace(kind, ref, after);
    const change = { ref, before, after, object: (after ?? before)! };
    if (after && (!before || before.metadata.ownerReferences !== after.metadata.ownerReferences)) {
      this.#watchers = this.#watchers.withKind(kind).withKind(controllerOf(after)?.kind ?? kind);
    }
    const indexes = this.#indexes;
    for (let at = 0; at < indexes.length; at++) {
      indexes[at]!.watchers.get(kind)?.(change as Change<never>, indexes[at]!.value);
    }
    return change;
  }

  #notify(kind: string, change: Change<KubeObject>): void {
    this.#notifying = true;
    // A search must know what each watcher reads, even if it finds nothing there.
    const watchers = (this.footprint ? this.wiring.allWatchers : this.#watchers).watchersOf(kind);
    for (let at = 0; at < watchers.length; at++) watchers[at]!(change as Change<never>, this);
    this.#notifying = false;
  }
}

export const describeTask = ({ kind, key }: Task): string => (key === "" ? kind : `${kind} (${key})`);
