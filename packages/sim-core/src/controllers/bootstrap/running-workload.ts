import type { Ref } from "../../api/ref.ts";

/** A workload that is already running at time 0, with a pod on each of these nodes. */
export interface RunningWorkload {
  workload: Ref;
  nodeNames: readonly string[];
}
