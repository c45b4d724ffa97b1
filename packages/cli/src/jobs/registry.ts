import { drillJob } from "./drill-job.ts";
import { proofJob } from "./proof-job.ts";
import { runJob } from "./run-job.ts";

/** By name, since a function cannot be sent to a thread. */
export const JOBS = { run: runJob, prove: proofJob, drill: drillJob };

export type JobName = keyof typeof JOBS;
