// The scenario file. It is read a key and a list item at a time, so that one mistake hides no other.
import * as z from "zod";
import { durationField, refField } from "../../api/field-schemas.ts";
import { expectationSchema } from "../../expectations/expectation.ts";
import { instanceTypeSchema } from "../karpenter/instance-types.ts";
import { settingsSchema } from "../settings.ts";
import { nodeGroupSchema } from "../shorthands/node-groups.ts";
import { nodesSchema } from "../shorthands/nodes.ts";
import { workloadSchema } from "../shorthands/workloads.ts";
import { timelineEntrySchema } from "../timeline/entry-schema.ts";
import { layerPatchSchema } from "../timeline/patch.ts";
import { mapField, nameField, timestampField } from "./fields.ts";

export const BASE_VARIANT = "base";

const INHERITED = [
  "include",
  "objects",
  "apply",
  "nodes",
  "nodeGroups",
  "instanceTypes",
  "workloads",
  "timeline",
  "expect",
  "settings",
  "assume",
] as const;

export type Inherited = (typeof INHERITED)[number];

const list = <Item extends z.ZodType>(item: Item, description: string) =>
  z.array(item).optional().describe(description);

/** What the base and a variant both may have. */
export const layerSchema = z.strictObject({
  name: nameField,
  description: z.string().optional(),
  seed: z.int().optional().describe("Breaks ties and orders events; default 1."),
  until: durationField.optional().describe("Default: until nothing more can change, at most 24h."),
  startsAt: timestampField.optional().describe("The date of time 0; default: the newest timestamp in the input."),
  include: list(z.string().min(1), "Files, folders or globs, relative to this file."),
  objects: list(mapField, "Kubernetes manifests."),
  apply: list(z.string().min(1), "Files of manifests to apply once the rest has settled, as with --apply."),
  nodes: list(nodesSchema, "Shorthand for Node objects."),
  nodeGroups: list(nodeGroupSchema, "Turns the cluster autoscaler on."),
  instanceTypes: list(instanceTypeSchema, "What Karpenter may buy, in place of the built-in AWS types."),
  workloads: list(workloadSchema, "Shorthand for workload objects."),
  settings: settingsSchema.optional(),
  timeline: list(timelineEntrySchema, "What is done to the cluster, and when."),
  expect: list(expectationSchema, "What should hold."),
  violates: list(nameField, "The expectations that must be violated, because this reproduces an incident."),
  sometimesViolates: list(nameField, "The expectations that are violated in some runs only."),
  assume: list(nameField, "Ids of things that are not modelled, and that you know do not matter."),
  patch: list(layerPatchSchema, "Changes to objects, made before time 0."),
  remove: list(refField, "Objects to leave out."),
  replace: list(z.enum(INHERITED), "Inherited lists to drop."),
});

export const variantSchema = z.strictObject({
  ...layerSchema.shape,
  extends: nameField.optional().describe("The variant to build on; default base."),
  sameFixAs: nameField
    .optional()
    .describe("The variant whose fix this one tries under other conditions; base if it has no fix."),
});

export const scenarioSchema = z.strictObject({
  $schema: z.string().optional(),
  apiVersion: z.literal("simsched/v1"),
  kind: z.literal("Scenario"),
  ...layerSchema.shape,
  variants: list(variantSchema, "The scenario above, plus changes."),
});
