// `settings.karpenter`: Karpenter's flags, under their own names. Durations become milliseconds.

import * as z from "zod";
import { durationField, timeRangeField } from "../../api/field-schemas.ts";
import { exactly } from "../../support/time-range.ts";

/** Helm values and environment variables hold these as text. */
const toggle = z.union([z.boolean(), z.stringbool()]);

const gatesFromText = (input: unknown) =>
  typeof input === "string" ? Object.fromEntries(input.split(",").map((gate) => gate.trim().split("="))) : input;

const GATES = ["NodeOverlay", "NodeRepair", "ReservedCapacity", "SpotToSpotConsolidation", "StaticCapacity"] as const;

export const karpenterSettingsSchema = z
  .strictObject({
    bootTime: timeRangeField.describe("From a launch until the node registers; default 45s."),
    removedStartupTaints: z.array(z.string()).describe("Keys of startup taints that a node's DaemonSets remove."),
    "batch-idle-duration": durationField,
    "batch-max-duration": durationField,
    "preference-policy": z.enum(["Respect", "Ignore"]),
    "min-values-policy": z.enum(["Strict", "BestEffort"]),
    "feature-gates": z.preprocess(gatesFromText, z.partialRecord(z.enum(GATES), toggle)),
    "interruption-queue": z.string().describe("Empty when Karpenter gets no notice of spot interruptions."),
    "vm-memory-overhead-percent": z.coerce.number().min(0).lt(1),
  })
  .partial();

export type KarpenterSettings = z.output<typeof karpenterSettingsSchema>;
export type KarpenterFlags = Required<KarpenterSettings>;

export const DEFAULT_FLAGS: KarpenterFlags = {
  bootTime: exactly(45_000),
  removedStartupTaints: [],
  "batch-idle-duration": 1000,
  "batch-max-duration": 10_000,
  "preference-policy": "Respect",
  "min-values-policy": "Strict",
  "feature-gates": {},
  "interruption-queue": "assumed",
  "vm-memory-overhead-percent": 0.075,
};

/** The environment variable that sets a flag. */
export const variableOf = (flag: string): string => flag.toUpperCase().replaceAll("-", "_");

export const KARPENTER_FLAGS = Object.keys(DEFAULT_FLAGS).filter((name) => name.includes("-"));
export const isKnownGate = (name: string): boolean => (GATES as readonly string[]).includes(name);
