import { parentPort, workerData } from "node:worker_threads";
import { type Assignment, workOn } from "./assignment.ts";

void workOn(workerData as Assignment, (done) => parentPort!.postMessage(done));
