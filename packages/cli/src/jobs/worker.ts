import { setFlagsFromString } from "node:v8";
import { parentPort, workerData } from "node:worker_threads";
import { type Assignment, workOn } from "./assignment.ts";

// Each thread optimises the engine anew, and with every core at work that is time taken from the job. Less inlining
// cuts it by a third. This holds for the whole process, and comes after loading since V8 rejects a cache from other flags.
setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");

const items = new Promise<unknown[]>((resolve) => parentPort!.once("message", resolve));

void workOn(workerData as Assignment, items, (done) => parentPort!.postMessage(done));
