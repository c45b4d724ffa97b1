/** By name, since a function cannot be sent to a thread. */
export const JOBS = {
  run: async () => (await import("./run-job.ts")).runJob,
  prove: async () => (await import("./proof-job.ts")).proofJob,
  drill: async () => (await import("./drill-job.ts")).drillJob,
};

export type JobName = keyof typeof JOBS;
