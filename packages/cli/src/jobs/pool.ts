// Runs a job on this thread and, if it turns out long enough to be worth their start-up, on further ones.
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { InputError, type Locate, locatedProblem } from "@simsched/core/internal";
import { type Assignment, Counter, type Outcome, workOn } from "./assignment.ts";
import { inlineLess, optimiseSooner } from "./compiler.ts";
import type { Job } from "./job.ts";
import { ProgressBar, type Units } from "./progress.ts";
import type { JOBS, JobName } from "./registry.ts";
import { threadsWorthHaving } from "./thread-count.ts";
import { putMainThreadFirst } from "./thread-priority.ts";

type Parts<Name extends JobName> =
  Awaited<ReturnType<(typeof JOBS)[Name]>> extends Job<infer Setup, infer Item, infer Result>
    ? { setup: Setup; item: Item; result: Result }
    : never;

export interface PoolOptions<Item> {
  /** Exactly this many threads. By default, as many as help, up to the number of cores. */
  workers?: number;
  /** Known to be worth every core, so that threads need not wait for that to show. */
  isLong?: boolean;
  /** An item takes a second or more. */
  isHeavy?: boolean;
  units: Units;
  /** For the mistakes that an item runs into. */
  locateFor(item: Item): Locate;
}

export interface PoolOutcome<Item, Result> {
  /** In the items' order. After an interruption, those that were never begun are missing. */
  finished: { item: Item; result: Result }[];
  interrupted: boolean;
}

const MANY_ITEMS = 200;

/** Where listing the items takes a while, give a function: the threads then set themselves up in that time. */
export async function runInPool<Name extends JobName>(
  job: Name,
  setup: Parts<Name>["setup"],
  given: readonly Parts<Name>["item"][] | (() => Promise<readonly Parts<Name>["item"][]>),
  { workers, isLong, isHeavy, units, locateFor }: PoolOptions<Parts<Name>["item"]>,
): Promise<PoolOutcome<Parts<Name>["item"], Parts<Name>["result"]>> {
  const counters = new Int32Array(new SharedArrayBuffer(Object.keys(Counter).length * Int32Array.BYTES_PER_ELEMENT));
  const assignment: Assignment = { job, setup, counters };
  const cores = availableParallelism();
  const outcomes: Outcome[] = [];
  const threads: Worker[] = [];
  let items: readonly Parts<Name>["item"][] = [];
  let progress: ProgressBar | undefined;
  const begun = () => Math.min(items.length, Atomics.load(counters, Counter.nextItem));
  let onOutcome = () => {};
  let crash: unknown;

  function collect(done: Outcome[]): void {
    for (const outcome of done) outcomes.push(outcome);
    progress?.show(outcomes.length, Atomics.load(counters, Counter.steps));
    onOutcome();
  }

  function startThreads(count: number): void {
    while (threads.length < count - 1) {
      // Once built, this module's address is the launcher's.
      const thread = new Worker(new URL(import.meta.url), { workerData: assignment });
      threads.push(thread.on("message", collect));
      thread.on("error", (error) => {
        crash = error;
        onOutcome();
      });
    }
  }

  let employed = 0;
  function employThreads(count: number): void {
    startThreads(Math.min(count, items.length));
    for (; employed < threads.length; employed++) threads[employed]!.postMessage(items);
  }

  const interrupt = () => Atomics.store(counters, Counter.stop, 1);
  try {
    const threadsAtFirst = workers ?? (isLong ? cores : 1);
    if (typeof given === "function") startThreads(Math.min(threadsAtFirst, cores));
    items = typeof given === "function" ? await given() : given;
    const isOneHeavyItem = isHeavy && items.length === 1;
    if (isOneHeavyItem) putMainThreadFirst();
    if (isOneHeavyItem || items.length >= MANY_ITEMS) {
      inlineLess();
      if (Math.min(threadsAtFirst, items.length) < cores) optimiseSooner();
    }
    progress = new ProgressBar(items.length, units);
    // A lone run has nothing to show for itself half-way, so Ctrl-C just ends it.
    if (items.length > 1 || units.steps) process.once("SIGINT", interrupt);
    employThreads(threadsAtFirst);
    const startedAt = performance.now();
    await workOn(assignment, items, (done) => {
      collect(done);
      const pace = { elapsedMs: performance.now() - startedAt, begun: begun(), total: items.length };
      employThreads(workers ?? threadsWorthHaving(pace, cores));
    });
    await new Promise<void>((resolve) => {
      onOutcome = () => (crash || isAllIn(outcomes, begun())) && resolve();
      onOutcome();
    });
  } finally {
    process.off("SIGINT", interrupt);
    for (const thread of threads) void thread.terminate();
    progress?.clear();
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
