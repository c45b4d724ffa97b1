import * as z from "zod";
import { countField, labelsField, quantityField } from "../../api/field-schemas.ts";
import type { Node, Taint } from "../../api/shapes/node.ts";
import { TAINT_EFFECTS } from "../../api/taints.ts";
import { HOSTNAME_LABEL, NODE_COST_ANNOTATION, ZONE_LABEL } from "../../api/well-known.ts";
import type { FieldPath } from "../../support/input-error.ts";
import { objectNameField } from "../format/fields.ts";
import { MOST_NODES } from "../limits.ts";
import { withProvenance } from "../manifests/provenance.ts";
import type { Origin, Written } from "../text/origin.ts";

const TAINT = new RegExp(`^([^=:\\s]+)(?:=([^:\\s]*))?:(${TAINT_EFFECTS.join("|")})$`);
const DEFAULT_PODS = 110;

export const taintField = z
  .union([z.string(), z.strictObject({ key: z.string(), value: z.string().optional(), effect: z.enum(TAINT_EFFECTS) })])
  .transform((taint, context): Taint => {
    if (typeof taint !== "string") return taint;
    const [, key, value, effect] = TAINT.exec(taint) ?? [];
    if (key) return { key, ...(value ? { value } : {}), effect: effect as Taint["effect"] };
    const mend = `Write key=value:Effect or key:Effect, with ${TAINT_EFFECTS.join(", ")} as the effect.`;
    context.addIssue({ code: "custom", message: `${JSON.stringify(taint)} is not a taint\n${mend}` });
    return z.NEVER;
  });

export const machineSchema = z.strictObject({
  cpu: quantityField.describe("Allocatable CPU."),
  memory: quantityField.describe("Allocatable memory."),
  pods: countField.optional().describe(`The most pods it takes; default ${DEFAULT_PODS}.`),
  resources: z.record(z.string(), quantityField).optional().describe("Other allocatable resources, such as GPUs."),
  zone: z.union([z.string(), z.int()]).optional().describe(`The value of the label ${ZONE_LABEL}.`),
  labels: labelsField.optional(),
  annotations: labelsField.optional(),
  taints: z.array(taintField).optional().describe("As kubectl taint spells them: dedicated=edge:NoSchedule."),
});

export const costField = z.number().min(0).describe("What one node costs for an hour.");

export const nodesSchema = z.strictObject({
  name: objectNameField,
  count: countField.max(MOST_NODES).optional().describe("With it, the nodes are named NAME-1, NAME-2 and so on."),
  ...machineSchema.shape,
  costPerHour: costField.optional(),
});

export type Machine = z.output<typeof machineSchema>;
export type NodesEntry = z.output<typeof nodesSchema>;

/** A Ready node that lacks only its hostname label. */
export function nodeOfMachine(
  name: string,
  { cpu, memory, pods, resources, zone, labels, annotations, taints }: Machine,
): Node {
  const size = { cpu, memory, pods: String(pods ?? DEFAULT_PODS), ...resources };
  const allLabels = {
    "kubernetes.io/os": "linux",
    ...(zone === undefined ? {} : { [ZONE_LABEL]: String(zone) }),
    ...labels,
  };
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels: allLabels, ...(annotations && { annotations }) },
    spec: taints ? { taints } : {},
    status: { capacity: size, allocatable: size, conditions: [{ type: "Ready", status: "True" }] },
  };
}

export const fieldOfMachine =
  (machine: Origin) =>
  ([section, field, ...rest]: FieldPath): Origin => {
    if (section !== "status") return field === undefined ? machine : machine.at(field, ...rest);
    return /^(?:cpu|memory|pods)$/.test(String(rest[0])) ? machine.at(...rest) : machine.at("resources", ...rest);
  };

export const namesOfNodes = ({ name, count }: NodesEntry): string[] =>
  count === undefined ? [name] : Array.from({ length: count }, (_, index) => `${name}-${index + 1}`);

export function expandNodes({ value: entry, origin }: Written<NodesEntry>): Node[] {
  const cost = entry.costPerHour === undefined ? undefined : { [NODE_COST_ANNOTATION]: String(entry.costPerHour) };
  const model = nodeOfMachine(entry.name, cost ? { ...entry, annotations: { ...entry.annotations, ...cost } } : entry);
  const provenance = fieldOfMachine(origin);
  return namesOfNodes(entry).map((name) => {
    const metadata = { ...model.metadata, name, labels: { [HOSTNAME_LABEL]: name, ...model.metadata.labels } };
    return withProvenance({ ...model, metadata }, provenance);
  });
}
