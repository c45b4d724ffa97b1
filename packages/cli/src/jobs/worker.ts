import { parentPort, workerData } from "node:worker_threads";
import { workOn } from "./assignment.ts";

await workOn(workerData, (done) => parentPort!.postMessage(done));
