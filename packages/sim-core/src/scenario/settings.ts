import * as z from "zod";
import { admissionSettingsSchema } from "../admission/settings.ts";
import { podAutoscalingShape } from "../autoscaling/settings.ts";
import { clusterSettingsShape } from "../controllers/settings.ts";
import { cloudSettingsSchema } from "../provisioning/cloud/settings.ts";
import { autoscalerSettingsSchema } from "../provisioning/cluster-autoscaler/settings.ts";
import { karpenterSettingsSchema } from "../provisioning/karpenter/settings.ts";
import { schedulerSettingsSchema } from "../scheduler/config.ts";
import { versionField } from "./version.ts";

export const settingsSchema = z.strictObject({
  kubernetes: versionField
    .optional()
    .describe("Default: a snapshot's server version, else the newest node's, else 1.34."),
  ...clusterSettingsShape,
  ...podAutoscalingShape,
  scheduler: schedulerSettingsSchema.prefault({}),
  autoscaler: autoscalerSettingsSchema,
  cloud: cloudSettingsSchema,
  karpenter: karpenterSettingsSchema.prefault({}),
  admission: admissionSettingsSchema.prefault({}),
});

export type Settings = z.output<typeof settingsSchema>;
