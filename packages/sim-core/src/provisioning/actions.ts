// What a timeline can do to the machines behind the nodes.

import * as z from "zod";
import { countField, selectorField } from "../api/field-schemas.ts";
import { CAPACITY_TYPE_LABEL, ON_DEMAND, SPOT } from "../api/karpenter-names.ts";
import { kindOfRef, nameOfRef, refOf } from "../api/ref.ts";
import { matchesSelector } from "../api/selector.ts";
import { formatSelector } from "../api/selector-text.ts";
import type { LabelSelector } from "../api/shapes/meta.ts";
import type { Node } from "../api/shapes/node.ts";
import { ZONE_LABEL } from "../api/well-known.ts";
import { nodesAt, placeField } from "../controllers/nodes/actions.ts";
import { type Action, defineAction } from "../engine/action.ts";
import { giveNotice } from "../engine/notices.ts";
import type { World } from "../engine/world.ts";
import { InputError } from "../support/input-error.ts";
import { listed } from "../support/phrases.ts";
import {
  endStockOut,
  nodeGroupsOf,
  notifyProvisioners,
  provisionersIn,
  setLimits,
  startStockOut,
  withCurrentLimits,
} from "./cloud/cloud.ts";
import { interrupt } from "./cloud/interruptions.ts";
import type { NodeGroup } from "./cloud/node-group.ts";
import { restock, sellOut } from "./karpenter/instance-types/stock.ts";
import type { Machines } from "./provisioner.ts";

/** How each provider marks a spot node. */
const SPOT_LABELS = [
  [CAPACITY_TYPE_LABEL, SPOT],
  ["eks.amazonaws.com/capacityType", "SPOT"],
  ["cloud.google.com/gke-spot", "true"],
  ["kubernetes.azure.com/scalesetpriority", SPOT],
] as const;

export const isSpotNode = ({ metadata }: Node): boolean =>
  SPOT_LABELS.some(([key, value]) => metadata.labels?.[key] === value);

function groupNamed(world: World, name: string): NodeGroup {
  const groups = nodeGroupsOf(world);
  const group = groups.find((candidate) => candidate.name === name);
  if (group) return group;
  const names = groups.map((other) => other.name);
  const forPool =
    world.store.get(`NodePool/${name}`) &&
    "For a NodePool, patch its limits, or name the machines by capacityType, zone or instanceType.";
  throw new InputError({
    message: `there is no node group named ${JSON.stringify(name)}`,
    mend: forPool || (names.length > 0 ? `The scenario has ${listed(names)}.` : "Declare it under nodeGroups."),
  });
}

const machinesShape = {
  group: z.string().optional(),
  capacityType: z.enum([ON_DEMAND, SPOT]).optional(),
  zone: z.union([z.string(), z.int()]).transform(String).optional(),
  instanceType: z.string().optional(),
};

const groupOrMachines = <Shape extends typeof machinesShape>(shape: Shape) =>
  z.preprocess(
    (input) => (typeof input === "string" ? { group: input } : input),
    z.strictObject(shape).refine((given) => {
      const { group, capacityType, zone, instanceType } = given as Machines & { group?: string };
      return (group === undefined) !== ((capacityType ?? zone ?? instanceType) === undefined);
    }, "name either a node group or Karpenter's machines\nWrite group, or any of capacityType, zone and instanceType."),
  );

const describeMachines = ({ capacityType, instanceType, zone }: Machines) =>
  [capacityType, instanceType, "machines", zone && `in ${zone}`].filter(Boolean).join(" ");

/** A misspelt zone or type would make a stock-out that changes nothing. */
function checked(world: World, machines: Machines): Machines {
  if (provisionersIn(world).some((provisioner) => provisioner.offers?.(world, machines))) return machines;
  throw new InputError({
    message: `Karpenter has no ${describeMachines(machines)} here`,
    mend: "Check the names against the NodePools, zones and instance types. For the Cluster Autoscaler, name a node group.",
  });
}

function spotNodesOf(world: World, selector: LabelSelector) {
  const nodes = world.store
    .list<Node>("Node")
    .filter((node) => isSpotNode(node) && matchesSelector(selector, node.metadata.labels));
  if (nodes.length === 0) {
    const message = `no spot node matches ${JSON.stringify(formatSelector(selector))} at this point of the run, so none is interrupted`;
    giveNotice(world, { kind: "warning", id: "interrupt/no-node", message });
  }
  return nodes.map(refOf).sort();
}

export const machineActions: Record<string, Action> = {
  stockOut: defineAction({
    schema: groupOrMachines({ ...machinesShape, failure: z.enum(["error", "timeout"]).default("error") }),
    describe: ({ group, ...machines }) =>
      group ? `node group ${group} runs out of machines` : `the cloud runs out of ${describeMachines(machines)}`,
    perform({ group, failure, ...machines }, world) {
      if (group) startStockOut(world, groupNamed(world, group), failure);
      else sellOut(world, checked(world, machines));
    },
  }),
  resizeGroup: defineAction({
    schema: z.strictObject({ group: z.string(), min: countField.optional(), max: countField.optional() }),
    describe: ({ group, min = "its minimum", max = "its maximum" }) =>
      `let node group ${group} go from ${min} to ${max}`,
    perform(args, world) {
      const group = withCurrentLimits(world, groupNamed(world, args.group));
      const { min = group.min, max = group.max } = args;
      if (max < min) throw new InputError({ message: `${max} is below min (${min})`, mend: "Raise max or lower min." });
      setLimits(world, group, { min, max });
      notifyProvisioners(world);
    },
  }),
  restock: defineAction({
    schema: groupOrMachines(machinesShape),
    describe: ({ group, ...machines }) =>
      group ? `node group ${group} has machines again` : `the cloud has ${describeMachines(machines)} again`,
    perform({ group, ...machines }, world) {
      if (group) endStockOut(world, groupNamed(world, group));
      else if (!restock(world, checked(world, machines)))
        throw new InputError({
          message: `no stock-out of ${describeMachines(machines)} is under way`,
          mend: "Name the machines as the stockOut entry does.",
        });
      notifyProvisioners(world);
    },
  }),
  interrupt: defineAction({
    schema: z.union([
      placeField,
      z.strictObject({ nodes: z.preprocess((input) => (input === "all" ? {} : input), selectorField) }),
    ]),
    describe(target) {
      if (typeof target === "string")
        return `interrupt ${kindOfRef(target) === "Zone" ? "the spot nodes of " : ""}${target}`;
      return `interrupt the spot nodes${formatSelector(target.nodes) && ` with ${formatSelector(target.nodes)}`}`;
    },
    perform(target, world) {
      const { cause } = world;
      const named = typeof target === "string" ? nodesAt(world, target, false) : [];
      const selector =
        typeof target !== "string"
          ? target.nodes
          : kindOfRef(target) === "Zone" && { matchLabels: { [ZONE_LABEL]: nameOfRef(target) } };
      for (const node of selector ? spotNodesOf(world, selector) : named) {
        interrupt(world, node);
        world.cause = cause;
      }
    },
  }),
};
