// Node starts four threads for V8's optimiser and collector. With fewer cores than that, they push the run off its own.
import { readdirSync } from "node:fs";
import { constants, getPriority, setPriority } from "node:os";

/** Four threads then weigh about as much as one. At a lower priority they starve on a busy machine. */
const NICER_BY = 5;

/** Linux alone gives each thread a priority of its own. Call it while this is the only thread that runs JavaScript. */
export function putMainThreadFirst(): void {
  if (process.platform !== "linux") return;
  try {
    const threads = readdirSync("/proc/self/task").map(Number);
    // A /proc from outside a container numbers threads differently, and those numbers are other processes here.
    if (!threads.includes(process.pid)) return;
    const priority = Math.min(getPriority() + NICER_BY, constants.priority.PRIORITY_LOW);
    for (const thread of threads) if (thread !== process.pid) setPriority(thread, priority);
  } catch {
    // A sandbox may forbid either, which only costs time.
  }
}
