// The pods that wait for a node. Each is active, backing off, or parked until something changes that could help it.
// A cycle takes no time and an idle scheduler takes from those backing off, so backoff decides order and needs no timer.

import type { Ref } from "../api/ref.ts";
import type { Pod } from "../api/shapes/pod.ts";
import type { Index } from "../engine/component.ts";
import type { EventId } from "../engine/event-log.ts";
import { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { copyOf, entryOf } from "../support/collections.ts";
import { SECOND_MS } from "../support/duration.ts";
import { likenessOf } from "./likeness.ts";
import { Line } from "./line.ts";

export const SCHEDULER = "scheduler";

export interface Setback {
  /** How long it backs off; the next failure doubles it. */
  backoffMs: number;
  failedAtMs: number;
  rejectedBy: string[];
  alsoRejectedBy: string[];
  isCrowdedOut: boolean;
}

export interface Entry {
  ref: Ref;
  state: "active" | "backoff" | "parked";
  priority: number;
  /** Orders pods of one priority: by arrival, or by their last failure. */
  turn: number;
  setback?: Setback;
  cause: EventId | undefined;
}

/** Parked pods that the same changes would help. */
export interface Lot {
  /** Any one of them. */
  pod: Pod;
  setback: Setback;
  refs: Set<Ref>;
}

const entries = new Table<Entry>("scheduler-queue", {
  fingerprint: (rows) =>
    rows
      .map(([, entry]) => entry)
      .sort(activeOrder)
      .map(({ ref, state, setback }) => [ref, state, setback]),
});
const turns = new Table<number>("scheduler-turns", { fingerprint: false });

const activeOrder = (a: Entry, b: Entry) => b.priority - a.priority || a.turn - b.turn;

const backoffEndMs = ({ setback }: Entry) => (setback ? setback.failedAtMs + setback.backoffMs : 0);
const backoffEndSecond = (entry: Entry) => Math.floor(backoffEndMs(entry) / SECOND_MS);
const backoffOrder = (a: Entry, b: Entry) => backoffEndSecond(a) - backoffEndSecond(b) || activeOrder(a, b);
const isBackingOff = (entry: Entry, nowMs: number) => backoffEndSecond(entry) * SECOND_MS > nowMs;

/** The table, arranged for speed. Entries that have been replaced stay in line until they surface. */
class Lines {
  readonly active: Line<Entry>;
  readonly backoff: Line<Entry>;
  /** By what they wait for, then by likeness. */
  readonly lots = new Map<string, Map<string, Lot>>();
  readonly #lotKeys: Map<Ref, [waitsFor: string, likeness: string]>;

  /** Empty, or an independent copy. The table does not tell the order of the lots, which a fork must keep. */
  constructor(origin?: Lines) {
    this.active = new Line(activeOrder, origin?.active);
    this.backoff = new Line(backoffOrder, origin?.backoff);
    this.#lotKeys = origin ? copyOf(origin.#lotKeys) : new Map();
    origin?.lots.forEach((lots, waitsFor) => {
      const copies = [...lots].map(([likeness, lot]) => [likeness, { ...lot, refs: new Set(lot.refs) }] as const);
      this.lots.set(waitsFor, new Map(copies));
    });
  }

  add(entry: Entry, world: World): void {
    const { ref, state, setback } = entry;
    if (state !== "parked") {
      this[state].push(entry);
      return;
    }
    const pod = world.store.get<Pod>(ref)!;
    const { rejectedBy, alsoRejectedBy, isCrowdedOut } = setback!;
    const keys: [string, string] = [`${rejectedBy} ${alsoRejectedBy} ${isCrowdedOut}`, likenessOf(pod)];
    const lots = entryOf(this.lots, keys[0], () => new Map());
    entryOf(lots, keys[1], () => ({ pod, setback: setback!, refs: new Set<Ref>() })).refs.add(ref);
    this.#lotKeys.set(ref, keys);
  }

  unpark(ref: Ref): void {
    const keys = this.#lotKeys.get(ref);
    if (!keys) return;
    this.#lotKeys.delete(ref);
    const lots = this.lots.get(keys[0])!;
    const { refs } = lots.get(keys[1])!;
    refs.delete(ref);
    if (refs.size === 0) lots.delete(keys[1]);
    if (lots.size === 0) this.lots.delete(keys[0]);
  }
}

const linesIndex: Index<Lines> = {
  watches: {},
  // It is built before the first entry is made.
  build: () => new Lines(),
  fork: (lines) => new Lines(lines),
};

function put(world: World, entry: Entry): void {
  const lines = world.index(linesIndex);
  lines.unpark(entry.ref);
  entries.set(world, entry.ref, entry);
  lines.add(entry, world);
  if (entry.state !== "parked") world.wake(SCHEDULER, "");
}

function nextTurn(world: World): number {
  const turn = (turns.get(world, "") ?? 0) + 1;
  turns.set(world, "", turn);
  return turn;
}

export const entryFor = (world: World, ref: Ref): Entry | undefined => entries.get(world, ref);

export function enqueue(world: World, ref: Ref, priority: number): void {
  put(world, { ref, state: "active", priority, turn: nextTurn(world), setback: undefined, cause: world.cause });
}

export function park(world: World, { ref, priority }: Entry, setback: Setback): void {
  put(world, { ref, state: "parked", priority, turn: nextTurn(world), setback, cause: undefined });
}

/** Gives a parked pod another attempt. */
export function requeue(world: World, ref: Ref): void {
  const entry = entries.get(world, ref);
  if (entry?.state !== "parked") return;
  put(world, { ...entry, state: isBackingOff(entry, world.nowMs) ? "backoff" : "active", cause: world.cause });
}

export function dequeue(world: World, ref: Ref): void {
  if (!entries.get(world, ref)) return;
  world.index(linesIndex).unpark(ref);
  entries.delete(world, ref);
}

/** The lots of each map wait for the same plugins. */
export const parkedLots = (world: World): ReadonlyMap<string, ReadonlyMap<string, Lot>> => world.index(linesIndex).lots;

function headOf(world: World, line: Line<Entry>): Entry | undefined {
  for (let head = line.peek(); head; head = line.peek()) {
    if (entries.get(world, head.ref) === head) return head;
    line.pop();
  }
  return undefined;
}

/** The entry whose turn it is. It stays in the queue until it is parked or dequeued. */
export function nextEntry(world: World): Entry | undefined {
  const { active, backoff } = world.index(linesIndex);
  let waiting = headOf(world, backoff);
  for (; waiting && !isBackingOff(waiting, world.nowMs); waiting = headOf(world, backoff)) active.push(backoff.pop()!);
  return headOf(world, active) ?? waiting;
}

/** The pods that a scheduler step could take now, the next one first. */
export function queuedPods(world: World): Ref[] {
  const waiting = world.untraced(() => entries.rows(world)).map(([, entry]) => entry);
  const isDue = (entry: Entry) => entry.state === "active" || !isBackingOff(entry, world.nowMs);
  const ready = waiting.filter(({ state }) => state !== "parked");
  const due = ready.filter(isDue).sort(activeOrder);
  return [...due, ...ready.filter((entry) => !isDue(entry)).sort(backoffOrder)].map(({ ref }) => ref);
}
