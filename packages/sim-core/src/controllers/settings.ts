import * as z from "zod";
import { durationField, timeRangeField } from "../api/field-schemas.ts";
import { SECOND_MS } from "../support/duration.ts";

/** For a pod of which neither the settings nor a dump say more. */
export const DEFAULT_STARTUP_MS = 5 * SECOND_MS;
export const DEFAULT_SHUTDOWN_MS = 2 * SECOND_MS;
/** Where no time is set, a sample may start a pod this much later than its manifest or a dump implies. */
export const LONGEST_START_DELAY_MS = 30 * SECOND_MS;

/** What no manifest holds. Each timing is read as a duration and kept in milliseconds. */
export const clusterSettingsShape = {
  podStartup: timeRangeField
    .optional()
    .describe(
      "From bound to Ready, if the pod's probes allow. Default: as the workload's pods did in a dump, else 5s.",
    ),
  podShutdown: timeRangeField
    .optional()
    .describe("From the end of the preStop sleep to gone, within the grace period. Default: 2s."),
  jobRunTime: timeRangeField.optional().describe("How long a Job's pod runs if it has no simsched/run-for."),
  nodeMonitorGracePeriod: durationField
    .optional()
    .describe("From a node's failure until it is NotReady. Default: 50s, or 40s before 1.32."),
  stuckFinalizers: z.array(z.string()).optional().describe("Finalizers that no controller removes."),
};

export type ClusterSettings = z.output<z.ZodObject<typeof clusterSettingsShape>>;
