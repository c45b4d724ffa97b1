// A scenario's `instanceTypes`.

import * as z from "zod";
import { quantityField } from "../../api/field-schemas.ts";
import { ON_DEMAND, SPOT } from "../../api/karpenter-names.ts";
import { ARCH_LABEL } from "../../api/well-known.ts";
import type { WrittenType } from "../../provisioning/karpenter/instance-types/catalogue.ts";
import { costField, machineSchema, nodeOfMachine } from "../shorthands/nodes.ts";

const capacityTypeField = z.enum([ON_DEMAND, SPOT]);

export const instanceTypeSchema = z.strictObject({
  name: z
    .string()
    .regex(/^\w[\w.-]*$/, "this is not the name of an instance type\nUse letters, digits, dots and dashes."),
  ...machineSchema.pick({ cpu: true, memory: true, pods: true, resources: true, labels: true }).shape,
  capacity: z
    .record(z.string(), quantityField)
    .optional()
    .describe("What a pool's limits count; default: the allocatable."),
  arch: z.string().optional().describe("Default amd64."),
  zones: z
    .array(z.union([z.string(), z.int()]).transform(String))
    .min(1)
    .optional()
    .describe("Default: those of the cluster."),
  prices: z
    .partialRecord(capacityTypeField, costField)
    .refine((prices) => Object.keys(prices).length > 0, "there is no price\nGive on-demand, spot or both.")
    .optional()
    .describe("For an hour. It is offered only as these; default: both, at estimated prices."),
});

export type InstanceTypeEntry = z.output<typeof instanceTypeSchema>;

export function writtenTypeOf(entry: InstanceTypeEntry): WrittenType {
  const { name, arch, labels, capacity, zones, prices } = entry;
  const allocatable = nodeOfMachine(name, entry).status.allocatable!;
  return {
    name,
    labels: { ...(arch && { [ARCH_LABEL]: arch }), ...labels },
    allocatable,
    capacity: { ...allocatable, ...capacity },
    zones,
    prices,
  };
}
