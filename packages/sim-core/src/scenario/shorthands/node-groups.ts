import * as z from "zod";
import { countField, selectorField, timeRangeField } from "../../api/field-schemas.ts";
import { isNodeReady, isPoolTaint, zoneOf } from "../../api/node-state.ts";
import { matchesSelector } from "../../api/selector.ts";
import type { Labels } from "../../api/shapes/meta.ts";
import type { Node, Taint } from "../../api/shapes/node.ts";
import { HOSTNAME_LABEL, NODE_COST_ANNOTATION, NODE_GROUP_ANNOTATION } from "../../api/well-known.ts";
import { nodesOfCloudGroup } from "../../provisioning/cloud/cloud-names.ts";
import { groupsPerZone, type NodeGroup, nodeOfGroup } from "../../provisioning/cloud/node-group.ts";
import { zonesAmong } from "../../provisioning/cloud/zones.ts";
import { InputError } from "../../support/input-error.ts";
import { objectNameField } from "../format/fields.ts";
import { MOST_NODES } from "../limits.ts";
import { withMetadata, withProvenance } from "../manifests/provenance.ts";
import type { Written } from "../text/origin.ts";
import { costField, fieldOfMachine, machineSchema, nodeOfMachine } from "./nodes.ts";

export const DEFAULT_BOOT_TIME = "90s";
const sizeField = countField.max(MOST_NODES);

export const nodeGroupSchema = z
  .strictObject({
    name: objectNameField,
    min: sizeField.default(0),
    max: sizeField,
    size: sizeField.optional().describe("Nodes at the start; default min."),
    bootTime: timeRangeField.prefault(DEFAULT_BOOT_TIME).describe("From the scale-up to a Ready node."),
    costPerHour: costField.default(0),
    node: machineSchema.optional().describe("What the group's nodes are; default: like those that nodeSelector finds."),
    template: machineSchema
      .partial()
      .optional()
      .describe("What the autoscaler believes instead while the group is empty."),
    nodeSelector: selectorField.optional().describe("Nodes given elsewhere that belong to this group."),
    cloudName: z
      .string()
      .min(1)
      .optional()
      .describe("What the provider calls the group. Without nodeSelector, it finds the group's nodes."),
  })
  .superRefine(({ min, max, size = min, node, nodeSelector, cloudName }, context) => {
    const refuse = (key: string, message: string) => context.addIssue({ code: "custom", path: [key], message });
    if (max < min) refuse("max", `${max} is below min (${min})\nRaise max or lower min.`);
    else if (size > max) refuse("size", `${size} is above max (${max})\nRaise max or lower size.`);
    if (!node && !nodeSelector && !cloudName)
      refuse("node", "this is missing\nAdd it, as in node: { cpu: 4, memory: 16Gi }.");
  });

export type NodeGroupEntry = z.output<typeof nodeGroupSchema>;

/** What a fresh node of the same pool would be: without this one's identity, pods or troubles. */
export function signatureOf({ metadata, spec, status }: Node, name: string): Node {
  const { [HOSTNAME_LABEL]: _, ...labels } = metadata.labels ?? {};
  return {
    apiVersion: "v1",
    kind: "Node",
    metadata: { name, labels },
    spec: { taints: spec?.taints?.filter(isPoolTaint) },
    status: {
      capacity: status?.capacity,
      allocatable: status?.allocatable,
      conditions: [{ type: "Ready", status: "True" }],
    },
  };
}

/** A fresh node is like a member that is in service, and has only the taints that all of those have. */
function modelAmong(members: readonly Node[], name: string): Node | undefined {
  const inService = members.filter((node) => isNodeReady(node) && !node.spec?.unschedulable);
  const models = inService.length > 0 ? inService : members;
  const [first] = models;
  const isShared = ({ key }: Taint) => models.every(({ spec }) => spec?.taints?.some((taint) => taint.key === key));
  return first && signatureOf({ ...first, spec: { taints: first.spec?.taints?.filter(isShared) } }, name);
}

/** GKE makes an instance group for each zone of a pool. */
function zonesOfRegionalPool(members: readonly Node[]): Labels[] | undefined {
  const zones = zonesAmong(members);
  const isOnGke = members.every((node) => zoneOf(node) && node.metadata.labels?.["cloud.google.com/gke-nodepool"]);
  return isOnGke && zones.length > 1 ? zones : undefined;
}

function templateOf({ name, node: machine, template }: NodeGroupEntry, node: Node): Node {
  if (!template) return node;
  const { cpu = "0", memory = "0" } = node.status.allocatable ?? {};
  return nodeOfMachine(name, { cpu: String(cpu), memory: String(memory), ...machine, ...template });
}

/** `members` are the given nodes that its selector finds; `made` are the ones that bring it up to its size. */
export function expandNodeGroup({ value: entry, origin }: Written<NodeGroupEntry>, others: readonly Node[]) {
  const { name, min, max, costPerHour, nodeSelector, cloudName } = entry;
  const found =
    cloudName && !nodeSelector
      ? nodesOfCloudGroup(cloudName, others)
      : others.filter(({ metadata }) => matchesSelector(nodeSelector, metadata.labels));
  const node = entry.node ? nodeOfMachine(name, entry.node) : modelAmong(found, name);
  if (!node) {
    const mend = `Correct the ${nodeSelector ? "selector" : "name"}, or say what the group's nodes are: node: { cpu: 4, memory: 16Gi }.`;
    throw new InputError(
      origin.at(nodeSelector ? "nodeSelector" : "cloudName").problem("this matches no node to copy", mend),
    );
  }
  const size = Math.max(entry.size ?? min, found.length);
  const template = templateOf(entry, node);
  const group: NodeGroup = {
    name,
    min,
    max,
    size,
    bootTime: entry.bootTime,
    costPerHour,
    node,
    template,
    nodeSelector,
    cloudNames: cloudName ? [cloudName] : undefined,
    zones: zonesOfRegionalPool(found),
  };
  const parts = groupsPerZone(group);

  const marks = {
    [NODE_GROUP_ANNOTATION]: name,
    ...(costPerHour > 0 && { [NODE_COST_ANNOTATION]: String(costPerHour) }),
  };
  const members = found.map((member) =>
    withMetadata(member, { annotations: { ...member.metadata.annotations, ...marks } }),
  );
  const taken = new Set(found.map(({ metadata }) => metadata.name));
  const made: Node[] = [];
  for (let ordinal = 1; members.length + made.length < size; ordinal++) {
    const fresh = nodeOfGroup(parts[made.length % parts.length]!, ordinal);
    if (!taken.has(fresh.metadata.name)) made.push(withProvenance(fresh, fieldOfMachine(origin.at("node"))));
  }
  return { group, members, made };
}
