// The flags of the controllers that size, count and move pods.
import * as z from "zod";
import { durationField } from "../api/field-schemas.ts";
import { autopilotSettingsSchema } from "./autopilot/settings.ts";

const periodField = durationField.refine((periodMs) => periodMs > 0, "this period is zero\nWrite one such as 30s.");
const shareField = z.number().min(0).max(1);

const vpaSchema = z.strictObject({
  updater: z.boolean().default(true).describe("false for an install without the updater."),
  interval: periodField.prefault("1m"),
  minReplicas: z.int().min(1).default(2),
  evictionTolerance: shareField.default(0.5),
  updateThreshold: z.number().min(0).default(0.1),
  inBoundsLifetime: durationField.prefault("12h"),
});

const hpaSchema = z.strictObject({
  interval: periodField.prefault("15s"),
  tolerance: shareField.default(0.1),
  downscaleStabilization: durationField.prefault("5m"),
});

const deschedulerSchema = z.strictObject({ interval: periodField.prefault("2m") });

export const podAutoscalingShape = {
  vpa: vpaSchema.prefault({}),
  hpa: hpaSchema.prefault({}),
  descheduler: deschedulerSchema.prefault({}),
  autopilot: autopilotSettingsSchema,
};

export type PodAutoscalingSettings = z.output<z.ZodObject<typeof podAutoscalingShape>>;
export type VpaSettings = PodAutoscalingSettings["vpa"];
export type HpaSettings = PodAutoscalingSettings["hpa"];
