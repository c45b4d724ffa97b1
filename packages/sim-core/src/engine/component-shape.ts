// How a part of the cluster plugs into the engine. A component holds settings, never state: forks share it.
// The world is a type parameter because it holds these in turn; component.ts fills it in.

import type { Ref } from "../api/ref.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Blocker } from "./blocker.ts";
import type { LoggedEvent } from "./event-log.ts";

export interface Change<T> {
  ref: Ref;
  /** Absent when the object is new, or was there when the world was loaded. */
  before: T | undefined;
  /** Absent when the object is gone. */
  after: T | undefined;
  /** `after`, or else `before`. */
  object: T;
}

/** Per kind, or `*` for every kind. Annotate the parameter: `Pod: (change: Change<Pod>, world) => ...`. */
export type Watches<Context> = Readonly<Record<string, (change: Change<never>, context: Context) => void>>;

export interface ComponentIn<World> {
  /** Also the `kind` of its tasks and timers. */
  readonly name: string;
  /** Called inside the write. A watcher may wake tasks, set timers and write tables, but not write objects. */
  readonly watches?: Watches<World>;
  /** A kind. Its watchers have nothing to do, and are skipped, until there is an object of it or controlled by one. */
  readonly activatedBy?: string;
  /** Called for each event as it is logged, under the same rules as a watcher. */
  onEvent?(event: LoggedEvent, world: World): void;
  /** Called once, when the objects that are already there have been loaded. */
  start?(world: World): void;
  /** Called when all steps of an instant are done, just before the clock moves on. It may write tables only. */
  endInstant?(world: World): void;
  /** One reconcile or one scheduling cycle. Keys are references where they can be. */
  step?(key: string, world: World): void;
  /** Bookkeeping that takes no part in races: its steps run straight after the step that woke them. */
  readonly immediate?: boolean;
  /** Its timers only report, and cannot move a pod: a run with no other timer left is at rest. */
  readonly passive?: boolean;
  /** Its timers follow a calendar that never ends, so they do not keep a run from being called stuck. */
  readonly recurring?: boolean;
  /** Which finalizers keep a deleted object that could otherwise go now. One component at most answers this. */
  finalizersHolding?(object: KubeObject, world: World): string[];
  /** Why not settled: what it still wants and cannot get. Must not change the world. */
  blockers?(world: World): Blocker[];
}

/** Derived from the store, built on first use and then kept current. It is no part of the fingerprint. */
export interface IndexIn<World, Value> {
  build(world: World): Value;
  /** Called before any component's watchers. */
  readonly watches: Watches<Value>;
  /** Without it, a fork builds its own when it first needs it, which must then agree with this one, in order too. */
  fork?(value: Value): Value;
  /** Its users add what they depend on to `world.footprint`. Otherwise each use reads every watched kind. */
  readonly declaresReads?: boolean;
}
