// The whole state of a simulated cluster, and the one way in which it moves: a step at a time.
import { entryOf } from "../objects/collections.ts";
import { deepFreeze } from "../objects/json.ts";
import { kindOfRef, type Ref, refOf } from "../objects/ref.ts";
import type { KubeObject, Timestamp } from "../objects/shapes/meta.ts";
import { type Task, TaskQueue, Timers } from "./agenda.ts";
import type { Admit } from "./api.ts";
import { Calendar } from "./calendar.ts";
import type { ChoiceKind, Chooser } from "./chooser.ts";
import type { Change, Component, Index } from "./component.ts";
import { type EventId, EventLog, type Report } from "./event-log.ts";
import { type Footprint, taskKey } from "./footprint.ts";
import { Groups } from "./groups.ts";
import { Store, type StoreReader } from "./store.ts";
import type { AnyTable } from "./table.ts";

type Watcher = (change: Change<never>, world: World) => void;

/** What never changes during a run, and so is shared by all forks. */
export class Wiring {
  readonly components: readonly Component[];
  readonly admit: Admit;
  readonly calendar: Calendar;
  readonly listeners: readonly Component[];
  readonly instantEnders: readonly Component[];
  readonly #byName: Map<string, Component>;
  readonly #watchers = new Map<string, Watcher[]>();

  constructor(components: readonly Component[], admit: Admit, epochMs: number) {
    this.components = components;
    this.admit = admit;
    this.calendar = new Calendar(epochMs);
    this.listeners = components.filter(({ hears }) => hears);
    this.instantEnders = components.filter(({ endInstant }) => endInstant);
    this.#byName = new Map(components.map((component) => [component.name, component]));
    if (this.#byName.size < components.length) throw new Error("two components have the same name");
  }

  component(name: string): Component {
    const component = this.#byName.get(name);
    if (!component) throw new Error(`no component is named ${name}`);
    return component;
  }

  watchersOf(kind: string): readonly Watcher[] {
    return entryOf(this.#watchers, kind, () =>
      this.components.flatMap(({ watches = {} }) =>
        [kind, "*"].filter((key) => Object.hasOwn(watches, key)).map((key) => watches[key]!),
      ),
    );
  }
}

const MOST_IMMEDIATE_STEPS = 10_000_000;

export class World {
  readonly wiring: Wiring;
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
  readonly #indexes = new Map<Index<unknown>, unknown>();
  #uidsGiven: number;
  #notifying = false;

  constructor(wiring: Wiring, chooser: Chooser, origin?: World) {
    this.wiring = wiring;
    this.chooser = chooser;
    this.log = origin?.log.fork() ?? new EventLog();
    this.ready = origin?.ready.fork() ?? new TaskQueue();
    this.timers = origin?.timers.fork() ?? new Timers();
    this.tables = origin?.tables.fork() ?? new Groups();
    this.nowMs = origin?.nowMs ?? 0;
    this.#store = origin ? origin.#store.fork() : new Store();
    this.#uidsGiven = origin ? origin.#uidsGiven : 0;
    for (const [index, value] of origin ? origin.#indexes : []) {
      if (index.fork) this.#indexes.set(index, index.fork(value));
    }
  }

  /** An independent copy. Call it between steps. */
  fork(chooser: Chooser): World {
    return new World(this.wiring, chooser, this);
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
  untraced<Result>(act: () => Result): Result {
    const { footprint } = this;
    this.footprint = undefined;
    const result = act();
    this.footprint = footprint;
    return result;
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
    for (const change of changes) this.#notify(change);
    for (const component of this.wiring.components) component.start?.(this);
    this.#runImmediateTasks();
  }

  /** Stores an object without admission: for status, bindings and other subresources. See `api.ts` for the rest. */
  write<T extends KubeObject>(object: T, ref: Ref = refOf(object)): T {
    this.#notify(this.#replace(object.kind, ref, deepFreeze(object)));
    return object;
  }

  /** Takes an object out at once, with no grace period. */
  erase(ref: Ref): void {
    if (!this.#store.get(ref)) return;
    this.#notify(this.#replace(kindOfRef(ref), ref, undefined));
    for (const table of this.tables.names()) if (table.options.followsObject) table.delete(this, ref);
  }

  index<Value>(index: Index<Value>): Value {
    const known = index as Index<unknown>;
    if (this.footprint && !index.declaresReads) for (const kind in index.watches) this.footprint.reads.add(kind);
    return entryOf(this.#indexes, known, () => this.untraced(() => index.build(this))) as Value;
  }

  report(report: Report): EventId {
    const event = this.log.append(report, this.nowMs, report.cause ?? this.cause);
    for (const listener of this.wiring.listeners) listener.hears!(event, this);
    return event.id;
  }

  /** One of the options, which must not be none. */
  choose<Option>(kind: ChoiceKind, subject: string, options: readonly Option[], label: (option: Option) => string) {
    const count = options.length;
    return options[count > 1 ? this.chooser.choose({ kind, subject, count, label: (at) => label(options[at]!) }) : 0]!;
  }

  wake(kind: string, key: string): void {
    this.footprint?.writes.add(taskKey(kind, key));
    this.#enqueue({ kind, key, cause: this.cause });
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
    const label = (position: number) => describeTask(this.ready.at(position));
    const task = this.ready.take(count > 1 ? this.chooser.choose({ kind: "race", subject: "next", count, label }) : 0);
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
      this.#enqueue(timer);
    }
    this.#runImmediateTasks();
  }

  #enqueue(task: Task): void {
    (this.wiring.component(task.kind).immediate ? this.#immediate : this.ready).add(task);
  }

  #run({ kind, key, cause }: Task): void {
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
    for (const [{ watches }, value] of this.#indexes) {
      if (Object.hasOwn(watches, kind)) watches[kind]!(change as Change<never>, value);
    }
    return change;
  }

  #notify(change: Change<KubeObject>): void {
    this.#notifying = true;
    for (const watcher of this.wiring.watchersOf(change.object.kind)) watcher(change as Change<never>, this);
    this.#notifying = false;
  }
}

export const describeTask = ({ kind, key }: Task): string => (key === "" ? kind : `${kind} (${key})`);
