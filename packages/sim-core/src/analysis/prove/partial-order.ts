// Partial-order reduction. Each task belongs to a lane, usually its workload. A search assumes that lanes do not
// interfere, and at each instant lets one finish before the next begins. It then checks that assumption against
// what the steps really read and wrote: lanes that conflict are joined, and the search starts over.
//
// A pass that joins nothing is complete. In any interleaving, the steps before the first conflict commute, so the
// two steps of that conflict are each reached by their own lane alone, and the pass would have seen them both.

import type { Ref } from "../../api/ref.ts";
import { isPod, isWorkload } from "../../api/workload.ts";
import type { Task } from "../../engine/agenda.ts";
import { workloadOf } from "../../engine/ownership.ts";
import type { Footprint } from "../../engine/state/footprint.ts";
import type { World } from "../../engine/world.ts";
import { queuedPods } from "../../scheduler/queue/scheduling-queue.ts";
import { entryOf } from "../../support/collections.ts";
import { NAME_ALPHABET } from "../../support/hash.ts";
import type { Symmetry } from "./symmetry.ts";

const GENERATED_SUFFIX = new RegExp(`(?<=Pod/.*)[${NAME_ALPHABET}]{5}$`);

class Instant {
  readonly #parents = new Map<string, string>();
  readonly readers = new Map<string, Set<string>>();
  readonly writers = new Map<string, Set<string>>();

  groupOf(lane: string): string {
    const parent = this.#parents.get(lane);
    return parent === undefined ? lane : this.groupOf(parent);
  }

  /** False when they were one group already. */
  join(a: string, b: string): boolean {
    const [groupA, groupB] = [this.groupOf(a), this.groupOf(b)];
    if (groupA !== groupB) this.#parents.set(groupB, groupA);
    return groupA !== groupB;
  }
}

export class PartialOrderReduction {
  /** Set when lanes are joined; the pass in which that happened proves nothing. */
  joinedAny = false;
  readonly #symmetry: Symmetry;
  readonly #instants = new Map<number, Instant>();
  /** Kept after the object is gone, since its last task may still be waiting. */
  readonly #laneOfKey = new Map<string, string>();
  readonly #generalKeys = new Map<string, string>();

  constructor(symmetry: Symmetry) {
    this.#symmetry = symmetry;
  }

  laneOf({ kind, key }: Task, world: World): string {
    const subject = kind === "scheduler" ? queuedPods(world)[0] : key;
    return (subject && this.#laneOfObject(subject, world)) || `${kind} ${this.#generalKey(key)}`;
  }

  /** The positions of the ready tasks that must be tried next; the others can wait. */
  persistentSet(world: World): number[] {
    const tasks = world.ready.all();
    if (tasks.length === 1) return [0];
    const instant = this.#instantOf(world);
    const groups = tasks.map((task) => instant.groupOf(this.laneOf(task, world)));
    // By name, not by who came first, so that the search stays with one lane until that is done.
    const first = groups.reduce((a, b) => (b < a ? b : a));
    const chosen = new Set([first]);
    // A pod that is queued behind another lane's needs that one to go first.
    const queued = queuedPods(world).map((pod) => this.#groupOfPod(pod, world));
    if (queued.includes(first)) chosen.add(queued[0]!);
    return groups.flatMap((group, position) => (chosen.has(group) ? position : []));
  }

  /** Pods of several groups of lanes wait for the scheduler, so some of their orders will be passed over. */
  sharesQueue(world: World): boolean {
    return new Set(queuedPods(world).map((pod) => this.#groupOfPod(pod, world))).size > 1;
  }

  /** Whether a pod that overtakes the first in the queue could make a difference. */
  areRivals(first: Ref, other: Ref, world: World): boolean {
    return this.#groupOfPod(first, world) === this.#groupOfPod(other, world);
  }

  /** A lane that goes round in a circle is never done, so the others must not be left waiting for it. */
  joinReady(world: World): void {
    const instant = this.#instantOf(world);
    const [first, ...others] = world.ready.all().map((task) => this.laneOf(task, world));
    for (const other of others) if (instant.join(first!, other)) this.joinedAny = true;
  }

  record(world: World, lane: string, { reads, writes }: Footprint): void {
    const instant = this.#instantOf(world);
    const note = (keys: Set<string>, own: Map<string, Set<string>>, opposite: Map<string, Set<string>>) => {
      for (const specific of keys) {
        const key = this.#generalKey(specific);
        const lanes = entryOf(own, key, () => new Set());
        if (lanes.has(lane)) continue;
        lanes.add(lane);
        for (const other of opposite.get(key) ?? []) if (instant.join(lane, other)) this.joinedAny = true;
      }
    };
    note(reads, instant.readers, instant.writers);
    note(writes, instant.writers, instant.readers);
  }

  #groupOfPod(pod: Ref, world: World): string {
    return this.#instantOf(world).groupOf(this.#laneOfObject(pod, world) ?? pod);
  }

  #instantOf({ nowMs }: World): Instant {
    return entryOf(this.#instants, nowMs, () => new Instant());
  }

  #laneOfObject(key: string, { store }: World): string | undefined {
    const object = this.#laneOfKey.has(key) ? undefined : store.get(key);
    if (object && (isPod(object) || isWorkload(object))) this.#laneOfKey.set(key, workloadOf(store, object));
    return this.#laneOfKey.get(key);
  }

  /** Merged states may differ in names, so what touches one twin counts as touching them all. */
  #generalKey(key: string): string {
    return entryOf(this.#generalKeys, key, () =>
      key.replace(GENERATED_SUFFIX, "").replace(/[^ /]+$/, (name) => this.#symmetry.nodeClasses.get(name) ?? name),
    );
  }
}
