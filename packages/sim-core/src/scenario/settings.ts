import * as z from "zod";
import { admissionSettingsSchema } from "../admission/settings.ts";
import { podAutoscalingShape } from "../autoscaling/settings.ts";
import { clusterSettingsShape } from "../controllers/settings.ts";
import { autoscalerSettingsSchema } from "../provisioning/cluster-autoscaler/settings.ts";
import { schedulerSettingsSchema } from "../scheduler/config.ts";

export const settingsSchema = z.strictObject({
  ...clusterSettingsShape,
  ...podAutoscalingShape,
  scheduler: schedulerSettingsSchema.prefault({}),
  autoscaler: autoscalerSettingsSchema,
  admission: admissionSettingsSchema.prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
