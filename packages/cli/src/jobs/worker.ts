import { parentPort, workerData } from "node:worker_threads";
import { type Assignment, workOn } from "./assignment.ts";
import { inlineLess } from "./compiler.ts";

inlineLess();

const items = new Promise<unknown[]>((resolve) => parentPort!.once("message", resolve));

void workOn(workerData as Assignment, items, (done) => parentPort!.postMessage(done));
