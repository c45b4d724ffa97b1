// The pods that wait for a node. Each is active, backing off, or unschedulable until something changes that could help it.
// A cycle takes no time and an idle scheduler takes from those backing off, so backoff decides order and needs no timer.
// Controllers create their pods side by side, and upstream retries in map order. So among pods of one priority, which
// owner's pod is next is a choice.

import PriorityQueue from "tinyqueue";
import { controllerRefOf, type Ref, refOf } from "../../api/ref.ts";
import type { Pod } from "../../api/shapes/pod.ts";
import type { Index } from "../../engine/component.ts";
import type { EventId } from "../../engine/event-log.ts";
import { Table } from "../../engine/state/table.ts";
import type { World } from "../../engine/world.ts";
import { entryOf } from "../../support/collections.ts";
import { SECOND_MS } from "../../support/duration.ts";
import { compareText } from "../../support/json.ts";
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
  /** Its controller. The pods of one owner keep their order. */
  owner: string;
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
      .sort((a, b) => compareText(a.owner, b.owner) || activeOrder(a, b))
      .map(({ ref, state, lastFailure }) => [ref, state, lastFailure]),
});
const turns = new Table<number>("scheduler-turns", { fingerprint: false });

const activeOrder = (a: QueuedPod, b: QueuedPod) => b.priority - a.priority || a.turn - b.turn;

const backoffEndMs = ({ lastFailure }: QueuedPod) => (lastFailure ? lastFailure.failedAtMs + lastFailure.backoffMs : 0);
const backoffEndSecond = (entry: QueuedPod) => Math.floor(backoffEndMs(entry) / SECOND_MS);
const backoffOrder = (a: QueuedPod, b: QueuedPod) => backoffEndSecond(a) - backoffEndSecond(b) || activeOrder(a, b);
const isBackingOff = (entry: QueuedPod, nowMs: number) => backoffEndSecond(entry) * SECOND_MS > nowMs;

/** Equal for pods that may go in either order. */
const rankOf = ({ priority, lastFailure }: QueuedPod) => `${priority} ${lastFailure ? "retried" : "new"}`;

/** The table, arranged for speed. Entries that have been replaced stay in line until they surface. */
class Queues {
  readonly active: PriorityQueue<QueuedPod>;
  readonly backoff: PriorityQueue<QueuedPod>;
  /** The active and the backing off again, by rank, then by owner. No line is empty. */
  readonly lines = new Map<string, Map<string, PriorityQueue<QueuedPod>>>();
  /** By what they wait for, then by signature. */
  readonly groups = new Map<string, Map<string, UnschedulableGroup>>();
  readonly #groupKeys: Map<Ref, [waitsFor: string, signature: string]>;

  /** Empty, or an independent copy. The table does not tell the order of the groups, which a fork must keep. */
  constructor(origin?: Queues) {
    this.active = new PriorityQueue(origin?.active.data.slice(), activeOrder);
    this.backoff = new PriorityQueue(origin?.backoff.data.slice(), backoffOrder);
    this.#groupKeys = origin ? new Map(origin.#groupKeys) : new Map();
    origin?.lines.forEach((lines, rank) => {
      const copies = [...lines].map(([owner, { data }]) => [owner, new PriorityQueue([...data], activeOrder)] as const);
      this.lines.set(rank, new Map(copies));
    });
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
      const lines = entryOf(this.lines, rankOf(entry), () => new Map());
      entryOf(lines, entry.owner, () => new PriorityQueue([], activeOrder)).push(entry);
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

  /** For an entry that has left the table. */
  remove(entry: QueuedPod, world: World): void {
    if (entry.state === "unschedulable") this.#removeUnschedulable(entry.ref);
    else {
      const lines = this.lines.get(rankOf(entry))!;
      if (!headOf(world, lines.get(entry.owner)!)) lines.delete(entry.owner);
    }
  }

  #removeUnschedulable(ref: Ref): void {
    const keys = this.#groupKeys.get(ref)!;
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
  const earlier = entries.get(world, entry.ref);
  entries.set(world, entry.ref, entry);
  if (earlier) queues.remove(earlier, world);
  queues.add(entry, world);
  if (entry.state !== "unschedulable") world.wake(SCHEDULER, "");
}

function nextTurn(world: World): number {
  const turn = (turns.get(world, "") ?? 0) + 1;
  turns.set(world, "", turn);
  return turn;
}

export const entryFor = (world: World, ref: Ref): QueuedPod | undefined => entries.get(world, ref);

/** Whoever makes bare pods makes them one after another. */
const NO_OWNER = "bare pods";

export function enqueue(world: World, pod: Pod): void {
  put(world, {
    ref: refOf(pod),
    state: "active",
    priority: pod.spec.priority ?? 0,
    owner: controllerRefOf(pod) ?? NO_OWNER,
    turn: nextTurn(world),
    lastFailure: undefined,
    cause: world.cause,
  });
}

export function addUnschedulable(world: World, entry: QueuedPod, lastFailure: LastFailure): void {
  const { ref, priority } = entry;
  const owner = entry.owner === NO_OWNER ? ref : entry.owner;
  put(world, { ref, state: "unschedulable", priority, owner, turn: nextTurn(world), lastFailure, cause: undefined });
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
  const entry = entries.get(world, ref);
  if (!entry) return;
  entries.delete(world, ref);
  world.index(queuesIndex).remove(entry, world);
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

/** The entry that has waited longest among those whose turn it could be. */
export function firstEntry(world: World): QueuedPod | undefined {
  const { active, backoff } = world.index(queuesIndex);
  let waiting = headOf(world, backoff);
  for (; waiting && !isBackingOff(waiting, world.nowMs); waiting = headOf(world, backoff)) active.push(backoff.pop()!);
  return headOf(world, active) ?? waiting;
}

/** The entry to attempt. It stays in the queue until it is marked unschedulable or dequeued. */
export function chooseEntry(world: World): QueuedPod | undefined {
  const first = firstEntry(world);
  if (!first) return undefined;
  const lines = world.index(queuesIndex).lines.get(rankOf(first))!;
  if (lines.size === 1) return first;
  // Thousands of owners may wait, and the first is nearly always taken, so the others are listed only on demand.
  const [others, owners] = [[] as PriorityQueue<QueuedPod>[], lines.entries()];
  const entryAt = (option: number) => {
    while (others.length < option) {
      const [owner, line] = owners.next().value!;
      if (owner !== first.owner) others.push(line);
    }
    return option === 0 ? first : headOf(world, others[option - 1]!)!;
  };
  const label = (option: number) => entryAt(option).ref;
  return entryAt(world.chooser.choose({ kind: "queue", subject: SCHEDULER, count: lines.size, label }));
}

/** The pods that a scheduler step could take now, in the order in which they wait. */
export function queuedPods(world: World): Ref[] {
  const waiting = world.withoutFootprint(() => entries.rows(world)).map(([, entry]) => entry);
  const isDue = (entry: QueuedPod) => entry.state === "active" || !isBackingOff(entry, world.nowMs);
  const ready = waiting.filter(({ state }) => state !== "unschedulable");
  const due = ready.filter(isDue).sort(activeOrder);
  return [...due, ...ready.filter((entry) => !isDue(entry)).sort(backoffOrder)].map(({ ref }) => ref);
}
