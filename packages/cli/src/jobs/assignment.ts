// One thread's share of a job. Threads take items from a shared counter, so none waits for another.
import { setImmediate as nextTurn } from "node:timers/promises";
import { InputError, type Problem } from "@simsched/core/internal";
import { drillJob } from "./drill-job.ts";
import type { Control, Job } from "./job.ts";
import { proofJob } from "./proof-job.ts";
import { runJob } from "./run-job.ts";

/** By name, since a function cannot be sent to a thread. */
export const JOBS = { run: runJob, prove: proofJob, drill: drillJob };

export type JobName = keyof typeof JOBS;

/** Positions in the shared counters. */
export const Counter = { nextItem: 0, stop: 1, steps: 2 } as const;

export interface Assignment {
  job: JobName;
  setup: unknown;
  items: readonly unknown[];
  counters: Int32Array;
}

/** Errors lose their class between threads, so bad input travels as its problems. */
export type Outcome = { position: number } & (
  | { result: unknown }
  | { problems: readonly Problem[] }
  | { bug: unknown }
);

const LONGEST_TURN_MS = 40;

/** Works until the items run out, and hands over what it has finished at the end of each turn. */
export async function workOn(
  { job, setup, items, counters }: Assignment,
  deliver: (done: Outcome[]) => void,
): Promise<void> {
  const perform = (JOBS[job] as Job<unknown, unknown, unknown>)(setup);
  const done: Outcome[] = [];
  const isStopped = () => Atomics.load(counters, Counter.stop) !== 0;
  let turnEndsAt = performance.now() + LONGEST_TURN_MS;

  async function endTurn(): Promise<boolean> {
    deliver(done.splice(0));
    await nextTurn();
    turnEndsAt = performance.now() + LONGEST_TURN_MS;
    return isStopped();
  }
  const control: Control = {
    shouldStop: () => (performance.now() < turnEndsAt ? isStopped() : endTurn()),
    advance: (steps) => Atomics.add(counters, Counter.steps, steps),
  };

  while (!(await control.shouldStop())) {
    const position = Atomics.add(counters, Counter.nextItem, 1);
    if (position >= items.length) break;
    try {
      done.push({ position, result: await perform(items[position], control) });
    } catch (error) {
      done.push(error instanceof InputError ? { position, problems: error.problems } : { position, bug: error });
      // Earlier items still finish, so the first error is the same on any number of threads.
      Atomics.store(counters, Counter.nextItem, items.length);
    }
  }
  deliver(done);
}
