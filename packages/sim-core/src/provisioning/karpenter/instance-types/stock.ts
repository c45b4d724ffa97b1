// Which machines the cloud has run out of, and which of those Karpenter has found out about.

import { failedZones } from "../../../controllers/nodes/liveness.ts";
import { Table } from "../../../engine/state/table.ts";
import type { World } from "../../../engine/world.ts";
import { canonicalJson } from "../../../support/json.ts";
import type { Machines } from "../../provisioner.ts";
import type { InstanceType, Offering } from "./instance-type.ts";

const soldOut = new Table<Machines>("karpenter-sold-out");
/** By `TYPE ZONE CAPACITY-TYPE`. Karpenter learns only by being refused or interrupted. */
const knownUnavailable = new Table<true>("karpenter-unavailable-offerings");

const keyOf = (type: string, { zone, capacityType }: Pick<Offering, "zone" | "capacityType">) =>
  `${type} ${zone} ${capacityType}`;

export const sellOut = (world: World, machines: Machines): void =>
  soldOut.set(world, canonicalJson(machines), machines);

/** Ends each stock-out that lies within those machines, and tells whether there was one. */
export function restock(world: World, machines: Machines): boolean {
  const ended = soldOut.rows(world).filter(([, out]) => covers(machines, out));
  for (const [key] of ended) soldOut.delete(world, key);
  return ended.length > 0;
}

export const covers = (wide: Machines, narrow: Machines): boolean =>
  (["capacityType", "zone", "instanceType"] as const).every(
    (field) => wide[field] === undefined || wide[field] === narrow[field],
  );

/** Gives the test, for the many offerings of one launch. */
export function soldOutIn(world: World): (machines: Required<Machines>) => boolean {
  const all = [
    ...soldOut.rows(world).map(([, machines]) => machines),
    ...failedZones.rows(world).map(([zone]) => ({ zone })),
  ];
  return (machines) => all.some((out) => covers(out, machines));
}

export const markUnavailable = (world: World, type: string, offering: Pick<Offering, "zone" | "capacityType">): void =>
  knownUnavailable.set(world, keyOf(type, offering), true);

/** Upstream forgets each after three minutes, and finds out again if it is still sold out. */
export function forgetWhatIsBack(world: World): void {
  const isSoldOut = soldOutIn(world);
  for (const [key] of knownUnavailable.rows(world)) {
    const [instanceType = "", zone = "", capacityType = ""] = key.split(" ");
    if (!isSoldOut({ instanceType, zone, capacityType })) knownUnavailable.delete(world, key);
  }
}

export function withAvailability(world: World, types: readonly InstanceType[]): readonly InstanceType[] {
  if (knownUnavailable.size(world) === 0) return types;
  const unavailable = new Set(knownUnavailable.rows(world).map(([key]) => key));
  return types.map((type) => ({
    ...type,
    offerings: type.offerings.map((offering) =>
      unavailable.has(keyOf(type.name, offering)) ? { ...offering, isUnavailable: true } : offering,
    ),
  }));
}
