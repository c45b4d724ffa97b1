import type * as z from "zod";
import { durationField } from "../objects/field-schemas.ts";

/** Timings that no manifest holds. Each is read as a duration and kept in milliseconds. */
export const clusterSettingsShape = {
  podStartup: durationField.prefault("5s").describe("From bound to Ready."),
  podShutdown: durationField.prefault("2s").describe("From deleted to gone; never longer than the grace period."),
  jobRunTime: durationField.optional().describe("How long a Job's pod runs if it has no simsched/run-for."),
  nodeMonitorGracePeriod: durationField.prefault("50s").describe("From a node's failure until it is NotReady."),
};

export type ClusterSettings = z.output<z.ZodObject<typeof clusterSettingsShape>>;
