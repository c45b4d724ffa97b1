import type { Ref } from "../api/ref.ts";
import type { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { formatDuration } from "../support/duration.ts";
import { held, inconclusive, type Judgement, type RunEnd, violatedForGood } from "./check.ts";
import { FirstViolations, firstAndMore } from "./first-violations.ts";
import type { Window } from "./window.ts";

export interface Deadline {
  /** What a blocker would be about: the workload, or the node being drained. */
  subject: Ref;
  /** Absent when it began before the window. */
  sinceAtMs?: number;
}

export interface DeadlineOptions {
  withinMs: number;
  /** What is waited for: `get a node`. */
  goal: string;
}

/** Things that must each end within a set time of their beginning: a pod's wait for a node, a rollout, a drain. */
export class Deadlines {
  readonly #window: Window;
  readonly #options: DeadlineOptions;
  readonly #waits: Table<Deadline>;
  readonly #faults: FirstViolations;
  readonly #slowest: Table<{ key: string; waitedMs: number; reached: boolean }>;
  readonly #anyReached: Table<true>;

  constructor(window: Window, options: DeadlineOptions) {
    this.#window = window;
    this.#options = options;
    this.#waits = window.table("waits");
    this.#faults = new FirstViolations(window);
    // Which wait was the slowest is only told; that any has ended can decide a verdict.
    this.#slowest = window.table("slowest", { fingerprint: () => true });
    this.#anyReached = window.table("any-reached");
  }

  get(world: World, key: string): Deadline | undefined {
    return this.#waits.get(world, key);
  }

  /** A wait that is under way goes on. A new one may take over the start of another. */
  begin(world: World, key: string, subject: Ref, continuing?: Deadline): void {
    if (this.get(world, key) || (world.nowMs > this.#window.untilMs && !continuing)) return;
    const sinceAtMs = this.#window.hasOpened(world) ? world.nowMs : undefined;
    this.#waits.set(world, key, continuing ?? { subject, sinceAtMs });
  }

  /** The wait goes on under another key. If that has one already, the earlier start counts. */
  move(world: World, key: string, toKey: string): void {
    const [wait, other] = [this.get(world, key), this.get(world, toKey)];
    if (!wait) return;
    this.#waits.delete(world, key);
    if (!other || (wait.sinceAtMs ?? -1) < (other.sinceAtMs ?? -1)) this.#waits.set(world, toKey, wait);
  }

  /** `reached` is false when it ends because the thing waited for is no longer wanted. */
  end(world: World, key: string, reached: boolean): void {
    const wait = this.get(world, key);
    if (!wait) return;
    this.#waits.delete(world, key);
    if (!this.#window.hasOpened(world)) return;
    const waitedMs = this.#waited(world, wait);
    const { withinMs, goal } = this.#options;
    world.withoutFootprint(() => {
      if (reached) this.#anyReached.set(world, "", true);
      if (waitedMs > (this.#slowest.get(world, "")?.waitedMs ?? -1))
        this.#slowest.set(world, "", { key, waitedMs, reached });
    });
    if (waitedMs <= withinMs) return;
    const waited = formatDuration(waitedMs);
    const took = reached ? `took ${waited} to ${goal}` : `had waited ${waited} to ${goal} when it was given up`;
    this.#faults.add(world, wait.subject, `${key} ${took}; the limit is ${formatDuration(withinMs)}`);
  }

  fail(world: World, key: string, message: string): void {
    const wait = this.get(world, key);
    this.#waits.delete(world, key);
    if (wait && this.#window.hasOpened(world)) this.#faults.add(world, wait.subject, message);
  }

  sawAny(world: World): boolean {
    return this.#waits.size(world) > 0 || this.#slowest.size(world) > 0 || this.#faults.judge(world) !== undefined;
  }

  reachedAny(world: World): boolean {
    return this.#anyReached.get(world, "") === true;
  }

  judge(world: World, end: RunEnd, ifNoneWaited: string): Judgement {
    return this.#faults.judge(world) ?? this.#judgeUnfinished(world, end) ?? this.#judgeFinished(world, ifNoneWaited);
  }

  #judgeUnfinished(world: World, { atRest, stuck }: RunEnd): Judgement | undefined {
    const { withinMs, goal } = this.#options;
    const limit = formatDuration(withinMs);
    const unfinished = this.#waits.rows(world);
    const failures = unfinished.flatMap(([key, wait]) => {
      const blocker = stuck.find(({ workload, node }) => workload === wait.subject || node === wait.subject);
      if (atRest || blocker) return [`${key} will never ${goal}${blocker ? `. ${blocker.summary}` : ""}`];
      return this.#waited(world, wait) >= withinMs ? [`${key} did not ${goal} within ${limit}`] : [];
    });
    if (failures.length > 0) return violatedForGood(firstAndMore(failures));
    if (unfinished.length === 0) return undefined;
    return inconclusive(`the run ended while ${unfinished[0]![0]} was still within its ${limit} to ${goal}`);
  }

  #judgeFinished(world: World, ifNoneWaited: string): Judgement {
    const slowest = this.#slowest.get(world, "");
    if (!slowest) return held(ifNoneWaited);
    const outcome = slowest.reached ? "took" : "was no longer wanted after";
    return held(`the slowest, ${slowest.key}, ${outcome} ${formatDuration(slowest.waitedMs)}`);
  }

  #waited(world: World, { sinceAtMs = this.#window.fromMs }: Deadline): number {
    return world.nowMs - sinceAtMs;
  }
}
