// The root of the bundle. Modules are evaluated when first imported, so each thread pays only for its own part.
import { isMainThread } from "node:worker_threads";

void (isMainThread ? import("./main.ts") : import("./jobs/worker.ts"));
