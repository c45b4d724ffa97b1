// A thread of a `ThreadTeam`: it plays one item at a time, of the setup that it was last sent.
import { parentPort, workerData } from "node:worker_threads";
import { countJob, type HelperJob, sampleJob, timeBudget } from "@simsched/core/internal";

export interface Request {
  /** Absent when it is the same as before. */
  work?: { job: HelperJob; setup: object };
  item: number;
}

const budget = timeBudget(workerData as number);
const JOBS = { count: countJob, sample: sampleJob };
let player: Promise<(item: number) => Promise<unknown>>;

parentPort!.on("message", async ({ work, item }: Request) => {
  if (work) player = JOBS[work.job](work.setup as never, budget);
  // The main thread plays an item that failed again, and reports the error if it comes to need that item.
  parentPort!.postMessage(await player.then((play) => play(item)).catch(() => undefined));
});
