import { groupBy, type RunResult, type Wait } from "@simsched/core/internal";
import { whatWasNotDone } from "../text/waits.ts";
import type { Waiting } from "./page-data.ts";

export const MOST_WAITING_WORKLOADS = 50;

/** What was not so in the input comes first. */
export function waitingIn(waits: readonly Wait[], workloads?: RunResult["workloads"]): Waiting[] {
  const newFirst = waits.toSorted((a, b) => Number(a.inInput) - Number(b.inInput));
  return [...groupBy(newFirst, ({ workload }) => workload)].map(([workload, waits]) => {
    const summary = workloads?.[workload];
    const standing = summary ? `${summary.ready} of ${summary.desired} Ready` : workloads ? whatWasNotDone(waits) : "";
    return { workload, standing, waits };
  });
}
