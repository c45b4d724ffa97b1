// What a run costs. Each meter is a straight line in time, so it is touched only when its slope changes.

import { holdsNode } from "../api/pod/state.ts";
import { requestsOf } from "../api/pod/traits.ts";
import type { KubeObject } from "../api/shapes/meta.ts";
import type { Node } from "../api/shapes/node.ts";
import type { Pod } from "../api/shapes/pod.ts";
import { NODE_COST_ANNOTATION } from "../api/well-known.ts";
import type { Change, Component } from "../engine/component.ts";
import { Table } from "../engine/state/table.ts";
import type { World } from "../engine/world.ts";
import { HOUR_MS } from "../support/duration.ts";

/** Prices for a cluster that bills what pods request, and not its nodes. */
export interface Billing {
  perCpuHour: number;
  perMemoryGibHour: number;
  perEphemeralGibHour: number;
  perClusterHour: number;
}

export interface Cost {
  /** In the currency of the prices that were given. */
  cost: number;
  nodeHours: number;
  /** What billed pods requested; both are 0 without `Billing`. */
  cpuHours: number;
  memoryGibHours: number;
}

const GIB = 2 ** 30;
/** Prices are kept in whole billionths, so that what a node adds is exactly what its removal takes away. */
const NANOS = 1e9;
const SHOWN_FRACTION = 1e9;

/** What runs there is neither resized nor billed by request. */
export const isInSystemNamespace = ({ metadata }: KubeObject): boolean =>
  /^(?:kube-system$|gke-|gmp-)/.test(metadata.namespace ?? "");

type Metered = "priceNanos" | "nodes" | "cpuMilli" | "memoryBytes";

/** Its reading is `level × now − weightedAtMs`, where the latter sums each change of level times its instant. */
interface Meter {
  level: number;
  weightedAtMs: number;
}

const recordedMeters = new Table<Meter>("cost-record", { fingerprint: false });
const decisiveMeters = new Table<Meter>("cost");

/** Set `decidesVerdict` when an expectation reads the cost: only then do runs that differ in cost alone differ. */
export function costMeter(billing?: Billing, { decidesVerdict = false } = {}): Component {
  const meters = decidesVerdict ? decisiveMeters : recordedMeters;
  const raise = (world: World, metered: Metered, by: number) => {
    if (by === 0) return;
    // Sums come out the same in any order, so this is no conflict between steps.
    world.withoutFootprint(() => {
      const { level = 0, weightedAtMs = 0 } = meters.get(world, metered) ?? {};
      meters.set(world, metered, { level: level + by, weightedAtMs: weightedAtMs + by * world.nowMs });
    });
  };
  const meterNode = ({ before, after }: Change<Node>, world: World) => {
    raise(world, "nodes", (after ? 1 : 0) - (before ? 1 : 0));
    if (!billing) raise(world, "priceNanos", nodePriceNanos(after) - nodePriceNanos(before));
  };
  if (!billing) return { name: "cost", watches: { Node: meterNode } };

  const meterRequests = (world: World, pod: Pod, sign: number) => {
    const { cpu = 0, memory = 0, "ephemeral-storage": storage = 0 } = requestsOf(pod.spec);
    const price =
      (cpu / 1000) * billing.perCpuHour +
      (memory / GIB) * billing.perMemoryGibHour +
      (storage / GIB) * billing.perEphemeralGibHour;
    raise(world, "priceNanos", sign * Math.round(price * NANOS));
    raise(world, "cpuMilli", sign * cpu);
    raise(world, "memoryBytes", sign * memory);
  };
  const meterPod = ({ before, after }: Change<Pod>, world: World) => {
    const [was, is] = [billed(before), billed(after)];
    if (was?.spec === is?.spec) return;
    if (was) meterRequests(world, was, -1);
    if (is) meterRequests(world, is, 1);
  };
  return {
    name: "cost",
    watches: { Node: meterNode, Pod: meterPod },
    start: (world) => raise(world, "priceNanos", Math.round(billing.perClusterHour * NANOS)),
  };
}

const billed = (pod: Pod | undefined) => (pod && holdsNode(pod) && !isInSystemNamespace(pod) ? pod : undefined);

function nodePriceNanos(node: Node | undefined): number {
  const price = Number(node?.metadata.annotations?.[NODE_COST_ANNOTATION] ?? 0);
  return Number.isFinite(price) ? Math.round(price * NANOS) : 0;
}

/** Up to nine decimals, so that sums of prices print as they were written. */
export const roundedCost = (amount: number): number => Math.round(amount * SHOWN_FRACTION) / SHOWN_FRACTION;

function costOf(world: World, hoursOf: (meter: Meter) => number): Cost {
  const amountOf = (metered: Metered, unit: number) => {
    const meter = world.withoutFootprint(
      () => decisiveMeters.get(world, metered) ?? recordedMeters.get(world, metered),
    );
    return meter ? roundedCost(hoursOf(meter) / unit) : 0;
  };
  return {
    cost: amountOf("priceNanos", NANOS),
    nodeHours: amountOf("nodes", 1),
    cpuHours: amountOf("cpuMilli", 1000),
    memoryGibHours: amountOf("memoryBytes", GIB),
  };
}

/** From time 0 up to now. */
export const costSoFar = (world: World): Cost =>
  costOf(world, ({ level, weightedAtMs }) => (level * world.nowMs - weightedAtMs) / HOUR_MS);

/** Of one hour of the cluster as it is now. */
export const costOfAnHour = (world: World): Cost => costOf(world, ({ level }) => level);

/** What the cluster costs as it is now. */
export const costPerHour = (world: World): number =>
  ((decisiveMeters.get(world, "priceNanos") ?? recordedMeters.get(world, "priceNanos"))?.level ?? 0) / NANOS;
