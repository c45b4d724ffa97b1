// Autopilot is closed source and its figures change, so each of them is a setting.
import * as z from "zod";
import { countField, quantityField, timeRangeField } from "../../api/field-schemas.ts";
import { wholeValue } from "../../api/quantity.ts";

const size = (cpu: string, memory: string, storage: string) =>
  z
    .strictObject({
      cpu: quantityField.prefault(cpu),
      memory: quantityField.prefault(memory),
      "ephemeral-storage": quantityField.prefault(storage),
    })
    .prefault({});

const positive = quantityField.refine((quantity) => wholeValue(quantity) > 0, "this is zero\nWrite more than that.");
const price = (usual: number) => z.number().min(0).default(usual);

const MACHINES = [
  { cpu: "2", memory: "8Gi" },
  { cpu: "8", memory: "32Gi" },
  { cpu: "32", memory: "128Gi" },
];
const MINIMUM = { bursting: { cpu: "50m", memory: "52Mi" }, otherwise: { cpu: "250m", memory: "512Mi" } };

const figuresSchema = z
  .strictObject({
    bursting: z.boolean().default(true).describe("false for a cluster created before GKE 1.30.2."),
    defaults: size("500m", "2Gi", "1Gi").describe("For each container."),
    daemonSetDefaults: size("50m", "100Mi", "100Mi"),
    minimum: z
      .strictObject({
        cpu: quantityField.optional(),
        memory: quantityField.optional(),
        "ephemeral-storage": quantityField.prefault("10Mi"),
      })
      .prefault({}),
    maximum: size("30", "110Gi", "10Gi"),
    memoryPerCpu: z.strictObject({ min: positive.prefault("1Gi"), max: positive.prefault("6.5Gi") }).prefault({}),
    cpuStep: positive.prefault("250m").describe("Without bursting, CPU is rounded up to a multiple of it."),
    antiAffinityMinimum: z
      .strictObject({ cpu: quantityField.prefault("500m"), memory: quantityField.prefault("512Mi") })
      .prefault({}),
    prices: z
      .strictObject({
        perCpuHour: price(0.0445),
        perMemoryGibHour: price(0.0049),
        perEphemeralGibHour: price(0.00005),
        perClusterHour: price(0.1),
      })
      .prefault({}),
    machines: z
      .array(z.strictObject({ cpu: quantityField, memory: quantityField }))
      .min(1)
      .max(20)
      .prefault(MACHINES)
      .describe("Allocatable sizes of the nodes that it may add."),
    zones: z
      .array(
        z
          .string()
          .regex(
            /^[a-z0-9](?:[a-z0-9-]{0,30}[a-z0-9])?$/,
            "this is not a zone's name\nWrite one such as us-central1-a.",
          ),
      )
      .min(1)
      .max(10)
      .default(["a", "b", "c"]),
    bootTime: timeRangeField.prefault("90s"),
    maxNodes: countField.max(5000).default(1000).describe("Of each size in each zone."),
  })
  .transform((figures) => {
    const { cpu, memory } = MINIMUM[figures.bursting ? "bursting" : "otherwise"];
    return { ...figures, minimum: { cpu, memory, ...figures.minimum } };
  });

/** `true` takes every default. */
export const autopilotSettingsSchema = z
  .union([z.boolean(), figuresSchema])
  .transform((given) => (given === true ? figuresSchema.parse({}) : given || undefined))
  .optional();

export type AutopilotSettings = z.output<typeof figuresSchema>;
