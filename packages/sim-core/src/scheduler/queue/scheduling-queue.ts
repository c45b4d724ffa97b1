// The pods that wait for a node. Each is active, backing off, or unschedulable until something changes that could help it.
// A cycle takes no time and an idle scheduler takes from those backing off, so backoff decides order and needs no timer.

import PriorityQueue from "tinyqueue";
import type { Ref } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Index } from "../../engine/component.ts";
import type { EventId } from "../../engine/event-log.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { entryOf } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { podSignature } from "../cache/pod-signature.ts";

export const SCHEDULER = "scheduler";

export interface LastFailure {
  /** How long it backs off; the next failure doubles it. */
  backoffMs: number;
  failedAtMs: number;
  unschedulablePlugins: string[];
  pluginsAfterPreemption: string[];
  mayFitIfPodsLeave: boolean;
}

export interface QueuedPod {
  ref: Ref;
  state: "active" | "backoff" | "unschedulable";
  priority: number;
  /** Orders pods of one priority: by arrival, or by their last failure. */
  turn: number;
  lastFailure?: LastFailure;
  cause: EventId | undefined;
}

/** Unschedulable pods that the same changes would help. */
export interface UnschedulableGroup {
  /** Any one of them. */
  pod: Pod;
  lastFailure: LastFailure;
  refs: Set<Ref>;
}

const entries = new Table<QueuedPod>("scheduler-queue", {
  fingerprint: (rows) =>
    rows
      .map(([, entry]) => entry)
      .sort(activeOrder)
      .map(({ ref, state, lastFailure }) => [ref, state, lastFailure]),
});
const turns = new Table<number>("scheduler-turns", { fingerprint: false });

const activeOrder = (a: QueuedPod, b: QueuedPod) => b.priority - a.priority || a.turn - b.turn;

const backoffEndMs = ({ lastFailure }: QueuedPod) => (lastFailure ? lastFailure.failedAtMs + lastFailure.backoffMs : 0);
const backoffEndSecond = (entry: QueuedPod) => Math.floor(backoffEndMs(entry) / SECOND_MS);
const backoffOrder = (a: QueuedPod, b: QueuedPod) => backoffEndSecond(a) - backoffEndSecond(b) || activeOrder(a, b);
const isBackingOff = (entry: QueuedPod, nowMs: number) => backoffEndSecond(entry) * SECOND_MS > nowMs;

/** The table, arranged for speed. Entries that have been replaced stay in line until they surface. */
class Queues {
  readonly active: PriorityQueue<QueuedPod>;
  readonly backoff: PriorityQueue<QueuedPod>;
  /** By what they wait for, then by signature. */
  readonly groups = new Map<string, Map<string, UnschedulableGroup>>();
  readonly #groupKeys: Map<Ref, [waitsFor: string, signature: string]>;

  /** Empty, or an independent copy. The table does not tell the order of the groups, which a fork must keep. */
  constructor(origin?: Queues) {
    this.active = new PriorityQueue(origin?.active.data.slice(), activeOrder);
    this.backoff = new PriorityQueue(origin?.backoff.data.slice(), backoffOrder);
    this.#groupKeys = origin ? new Map(origin.#groupKeys) : new Map();
    origin?.groups.forEach((groups, waitsFor) => {
      const copies = [...groups].map(
        ([signature, group]) => [signature, { ...group, refs: new Set(group.refs) }] as const,
      );
      this.groups.set(waitsFor, new Map(copies));
    });
  }

  add(entry: QueuedPod, world: World): void {
    const { ref, state, lastFailure } = entry;
    if (state !== "unschedulable") {
      this[state].push(entry);
      return;
    }
    const pod = world.store.get<Pod>(ref)!;
    const { unschedulablePlugins, pluginsAfterPreemption, mayFitIfPodsLeave } = lastFailure!;
    const keys: [string, string] = [
      `${unschedulablePlugins} ${pluginsAfterPreemption} ${mayFitIfPodsLeave}`,
      podSignature(pod),
    ];
    const groups = entryOf(this.groups, keys[0], () => new Map());
    entryOf(groups, keys[1], () => ({ pod, lastFailure: lastFailure!, refs: new Set<Ref>() })).refs.add(ref);
    this.#groupKeys.set(ref, keys);
  }

  removeUnschedulable(ref: Ref): void {
    const keys = this.#groupKeys.get(ref);
    if (!keys) return;
    this.#groupKeys.delete(ref);
    const groups = this.groups.get(keys[0])!;
    const { refs } = groups.get(keys[1])!;
    refs.delete(ref);
    if (refs.size === 0) groups.delete(keys[1]);
    if (groups.size === 0) this.groups.delete(keys[0]);
  }
}

const queuesIndex: Index<Queues> = {
  watches: {},
  // It is built before the first entry is made.
  build: () => new Queues(),
  fork: (queues) => new Queues(queues),
};

function put(world: World, entry: QueuedPod): void {
  const queues = world.index(queuesIndex);
  queues.removeUnschedulable(entry.ref);
  entries.set(world, entry.ref, entry);
  queues.add(entry, world);
  if (entry.state !== "unschedulable") world.wake(SCHEDULER, "");
}

function nextTurn(world: World): number {
  const turn = (turns.get(world, "") ?? 0) + 1;
  turns.set(world, "", turn);
  return turn;
}

export const entryFor = (world: World, ref: Ref): QueuedPod | undefined => entries.get(world, ref);

export function enqueue(world: World, ref: Ref, priority: number): void {
  put(world, { ref, state: "active", priority, turn: nextTurn(world), lastFailure: undefined, cause: world.cause });
}

export function addUnschedulable(world: World, { ref, priority }: QueuedPod, lastFailure: LastFailure): void {
  put(world, { ref, state: "unschedulable", priority, turn: nextTurn(world), lastFailure, cause: undefined });
}

/** When a scheduler that waits out the backoff would take the pod: it looks once a second. Undefined if now. */
export function backoffQueueExitMs(world: World, ref: Ref): number | undefined {
  const entry = entries.get(world, ref);
  if (entry?.state !== "unschedulable" || backoffEndMs(entry) <= world.nowMs) return undefined;
  return Math.ceil(backoffEndMs(entry) / SECOND_MS) * SECOND_MS;
}

/** Gives an unschedulable pod another attempt. */
export function requeue(world: World, ref: Ref): void {
  const entry = entries.get(world, ref);
  if (entry?.state !== "unschedulable") return;
  put(world, { ...entry, state: isBackingOff(entry, world.nowMs) ? "backoff" : "active", cause: world.cause });
}

export function dequeue(world: World, ref: Ref): void {
  if (!entries.get(world, ref)) return;
  world.index(queuesIndex).removeUnschedulable(ref);
  entries.delete(world, ref);
}

/** The groups of each map wait for the same plugins. */
export const unschedulableGroups = (world: World): ReadonlyMap<string, ReadonlyMap<string, UnschedulableGroup>> =>
  world.index(queuesIndex).groups;

function headOf(world: World, queue: PriorityQueue<QueuedPod>): QueuedPod | undefined {
  for (let head = queue.peek(); head; head = queue.peek()) {
    if (entries.get(world, head.ref) === head) return head;
    queue.pop();
  }
  return undefined;
}

/** The entry whose turn it is. It stays in the queue until it is marked unschedulable or dequeued. */
export function nextEntry(world: World): QueuedPod | undefined {
  const { active, backoff } = world.index(queuesIndex);
  let waiting = headOf(world, backoff);
  for (; waiting && !isBackingOff(waiting, world.nowMs); waiting = headOf(world, backoff)) active.push(backoff.pop()!);
  return headOf(world, active) ?? waiting;
}

/** The pods that a scheduler step could take now, the next one first. */
export function queuedPods(world: World): Ref[] {
  const waiting = world.withoutFootprint(() => entries.rows(world)).map(([, entry]) => entry);
  const isDue = (entry: QueuedPod) => entry.state === "active" || !isBackingOff(entry, world.nowMs);
  const ready = waiting.filter(({ state }) => state !== "unschedulable");
  const due = ready.filter(isDue).sort(activeOrder);
  return [...due, ...ready.filter((entry) => !isDue(entry)).sort(backoffOrder)].map(({ ref }) => ref);
}
