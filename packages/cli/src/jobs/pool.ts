// Runs a job on this thread and, if it turns out long enough to be worth their start-up, on further ones.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { InputError, type Locate, locatedProblem } from "@simsched/core/internal";
import { type Assignment, Counter, type JOBS, type JobName, type Outcome, workOn } from "./assignment.ts";
import type { Job } from "./job.ts";
import { progressBar, StatusLine, type Units } from "./progress.ts";

type Parts<Name extends JobName> =
  (typeof JOBS)[Name] extends Job<infer Setup, infer Item, infer Result>
    ? { setup: Setup; item: Item; result: Result }
    : never;

export interface PoolOptions<Item> {
  /** The number of threads. By default one, and one for each core once the job turns out long. */
  workers?: number;
  units: Units;
  /** For the mistakes that an item runs into. */
  locateFor(item: Item): Locate;
}

export interface PoolOutcome<Item, Result> {
  /** In the items' order. After an interruption, those that were never begun are missing. */
  finished: { item: Item; result: Result }[];
  interrupted: boolean;
}

/** A new thread has to load the engine and prepare the scenario, which a shorter job does not repay. */
const LONG_JOB_MS = 1500;

export async function runInPool<Name extends JobName>(
  job: Name,
  setup: Parts<Name>["setup"],
  items: readonly Parts<Name>["item"][],
  { workers, units, locateFor }: PoolOptions<Parts<Name>["item"]>,
): Promise<PoolOutcome<Parts<Name>["item"], Parts<Name>["result"]>> {
  const counters = new Int32Array(new SharedArrayBuffer(Object.keys(Counter).length * Int32Array.BYTES_PER_ELEMENT));
  const assignment: Assignment = { job, setup, items, counters };
  const outcomes: Outcome[] = [];
  const threads: Worker[] = [];
  const progress = new StatusLine();
  const startedAt = performance.now();
  const begun = () => Math.min(items.length, Atomics.load(counters, Counter.nextItem));
  let onOutcome = () => {};
  let crash: unknown;

  function collect(done: Outcome[]): void {
    for (const outcome of done) outcomes.push(outcome);
    progress.show(progressBar(outcomes.length, items.length, Atomics.load(counters, Counter.steps), units));
    onOutcome();
  }

  function startThreads(): void {
    const wanted = workers ?? (performance.now() - startedAt > LONG_JOB_MS ? availableParallelism() : 1);
    while (threads.length < Math.min(wanted - 1, items.length - Math.max(1, begun()))) {
      // The build puts that file beside this one.
      const thread = new Worker(new URL("worker.js", import.meta.url), { workerData: assignment });
      threads.push(thread.on("message", collect));
      thread.on("error", (error) => {
        crash = error;
        onOutcome();
      });
    }
  }

  const interrupt = () => Atomics.store(counters, Counter.stop, 1);
  try {
    // A lone run has nothing to show for itself half-way, so Ctrl-C just ends it.
    if (items.length > 1 || units.steps) process.once("SIGINT", interrupt);
    startThreads();
    await workOn(assignment, (done) => {
      collect(done);
      startThreads();
    });
    await new Promise<void>((resolve) => {
      onOutcome = () => (crash || isAllIn(outcomes, begun())) && resolve();
      onOutcome();
    });
  } finally {
    process.off("SIGINT", interrupt);
    for (const thread of threads) void thread.terminate();
    progress.clear();
  }
  if (crash) throw crash;

  const finished = outcomes
    .sort((a, b) => a.position - b.position)
    .map((outcome) => {
      const item = items[outcome.position]!;
      if ("bug" in outcome) throw outcome.bug;
      if ("problems" in outcome)
        throw new InputError(outcome.problems.map((problem) => locatedProblem(problem, locateFor(item))));
      return { item, result: outcome.result as Parts<Name>["result"] };
    });
  return { finished, interrupted: Atomics.load(counters, Counter.stop) !== 0 };
}

/** After an error, only the items before it matter. */
function isAllIn(outcomes: readonly Outcome[], begun: number): boolean {
  const firstError = outcomes.reduce(
    (first, outcome) => ("result" in outcome ? first : Math.min(first, outcome.position)),
    begun,
  );
  return outcomes.filter(({ position }) => position < firstError).length === firstError;
}
