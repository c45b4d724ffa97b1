// Threads and a progress line for a search, which does not know its items in advance.
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { HelperJob, Team } from "@simsched/core/internal";
import type { Request } from "./helper.ts";
import { StatusLine } from "./progress.ts";

/** A helper has to load the engine and settle the cluster, which a shorter search does not repay. */
const LONG_SEARCH_MS = 3000;
/** Each holds a cluster of its own, and a search cannot see far enough ahead to keep more busy. */
const MOST_THREADS = 4;
/** The garbage collector needs a core: with two threads on two cores, a search is slower than with one. */
const THREADS_BY_DEFAULT = Math.max(1, Math.min(availableParallelism() - 1, MOST_THREADS));

interface Helper {
  thread: Worker;
  setup?: object;
}

class ThreadTeam implements Team {
  readonly #workers: number | undefined;
  readonly #budgetMs: number;
  readonly #startedAt = performance.now();
  readonly #line = new StatusLine();
  readonly #threads: Worker[] = [];
  readonly #idle: Helper[] = [];

  constructor(workers: number | undefined, budgetMs: number) {
    this.#workers = workers;
    this.#budgetMs = budgetMs;
  }

  async idle(): Promise<number> {
    await nextTurn();
    const cores = this.#elapsedMs > LONG_SEARCH_MS ? THREADS_BY_DEFAULT : 1;
    return this.#idle.length + (this.#workers ?? cores) - 1 - this.#threads.length;
  }

  async give(job: HelperJob, setup: object, item: number): Promise<unknown> {
    const helper = this.#idle.pop() ?? this.#startHelper();
    const request: Request = { item, work: helper.setup === setup ? undefined : { job, setup } };
    helper.setup = setup;
    helper.thread.postMessage(request);
    // A thread that has died, as for lack of memory, gets no more work.
    const reply = await once(helper.thread, "message").catch(() => undefined);
    if (reply) this.#idle.push(helper);
    return reply?.[0];
  }

  tell(progress: string): void {
    this.#line.show(`${Math.round(this.#elapsedMs / 1000)}s: ${progress}`);
  }

  close(): void {
    for (const thread of this.#threads) void thread.terminate();
    this.#line.clear();
  }

  get #elapsedMs(): number {
    return performance.now() - this.#startedAt;
  }

  #startHelper(): Helper {
    // The build puts that file beside this one.
    const workerData = Math.max(0, this.#budgetMs - this.#elapsedMs);
    const thread = new Worker(new URL("helper.js", import.meta.url), { workerData });
    this.#threads.push(thread);
    return { thread };
  }
}

/** `workers` counts this thread too. */
export async function withTeam<Result>(
  { workers, budget = Number.POSITIVE_INFINITY }: { workers?: number; budget?: number },
  search: (team: Team) => Promise<Result>,
): Promise<Result> {
  const team = new ThreadTeam(workers, budget);
  try {
    return await search(team);
  } finally {
    team.close();
  }
}
